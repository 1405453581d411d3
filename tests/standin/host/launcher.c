/* Like the game's launcher, it links to nothing, so a module finds no Lua symbol by accident. */
#include "platform.h"

int main(int argc, char **argv) {
    void *engine = library_open(ENGINE_PATH);
    if (!engine) fatal("%s: %s", ENGINE_PATH, library_error());
    int (*run)(int, char **) = (int (*)(int, char **))library_function(engine, "standin_main");
    return run(argc, argv);
}
