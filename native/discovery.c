#include "discovery.h"

#include <stdatomic.h>
#include <string.h>

#include "files.h"
#include "platform.h"
#include "protocol.h"

#define RECORD_HEAD "toolgun 1\n"

static char token[SECRET_SIZE + 1], answer[SECRET_SIZE + 1], nonce[9];
static char folder[PATH_SIZE], game_folder[PATH_SIZE];
static char path[PATH_SIZE + 64], content[PATH_SIZE + 256];
static unsigned long owner;
static atomic_bool withdrawn;

static bool random_hex(char *text, size_t digits) {
    unsigned char bytes[SECRET_SIZE];
    if (!platform_random(bytes, digits)) return false;
    for (size_t i = 0; i < digits; i++) text[i] = "0123456789abcdef"[bytes[i] & 15];
    return true;
}

bool discovery_prepare(const char *module_folder) {
    Buffer record = read_file(module_folder, "toolgun_discovery.txt");
    size_t head = strlen(RECORD_HEAD);
    bool valid = record.size > head && record.size - head < PATH_SIZE &&
                 !memcmp(record.data, RECORD_HEAD, head);
    if (valid) memcpy(folder, record.data + head, record.size - head);
    buffer_free(&record);
    snprintf(game_folder, sizeof game_folder, "%s", module_folder);
    return valid && random_hex(token, SECRET_SIZE) && random_hex(answer, SECRET_SIZE) &&
           random_hex(nonce, sizeof nonce - 1);
}

static bool write_file(void) {
    for (char *at = folder + 1; *at; at++) {
        char separator = *at;
        if (separator != '/' && separator != '\\') continue;
        *at = 0;
        platform_make_folder(folder);
        *at = separator;
    }
    platform_make_folder(folder);
    platform_remove(path);
    return platform_write_private(path, content);
}

bool discovery_publish(int port) {
    owner = platform_process_id();
    // A process id from inside Proton means nothing to toolgun outside.
    bool foreign = folder[0] == '/' && platform_to_host_path(game_folder);
    snprintf(path, sizeof path, "%s/%d-%s.game", folder, port, nonce);
    snprintf(content, sizeof content, "toolgun 1\n%d\n%s\n%s\n%lu\n%s\n", port, token, answer,
             foreign ? 0 : owner, game_folder);
    return write_file();
}

void discovery_repair(void) {
    Buffer found = read_file(folder, path + strlen(folder) + 1);
    bool whole = found.size == strlen(content) && !memcmp(found.data, content, found.size);
    buffer_free(&found);
    if (!whole && !withdrawn) write_file();
}

void discovery_withdraw(void) {
    // A forked child of the game runs exit handlers too.
    if (owner != platform_process_id()) return;
    withdrawn = true;
    platform_remove(path);
}

bool discovery_is_token(const char *text, size_t size) {
    if (size != SECRET_SIZE) return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < SECRET_SIZE; i++) difference |= (unsigned char)(text[i] ^ token[i]);
    return !difference;
}

const char *discovery_answer(void) {
    return answer;
}
