#include "files.h"

#include "platform.h"

static FILE *open_in(const char *folder, const char *name, const char *mode) {
    char path[PATH_SIZE];
    int size = snprintf(path, sizeof path, "%s/%s", folder, name);
    return size > 0 && size < PATH_SIZE ? platform_open(path, mode) : NULL;
}

Buffer read_file(const char *folder, const char *name) {
    Buffer content = {0};
    FILE *file = open_in(folder, name, "rb");
    if (!file) return content;
    char block[4096];
    size_t size;
    while ((size = fread(block, 1, sizeof block, file)) && buffer_add(&content, block, size)) {
    }
    if (!feof(file)) buffer_free(&content);
    fclose(file);
    return content;
}

bool append_to_file(const char *folder, const char *name, const Buffer *content) {
    FILE *file = open_in(folder, name, "ab");
    if (!file) return false;
    bool written = fwrite(content->data, 1, content->size, file) == content->size;
    return !fclose(file) && written;
}
