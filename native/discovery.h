// The secrets, and the file from which toolgun learns them and the port.
#pragma once

#include "buffer.h"

// Reads the record that the installer left in the module's folder, and makes the secrets.
bool discovery_prepare(const char *module_folder);
bool discovery_publish(int port);
// Writes the file again if it was damaged or deleted.
void discovery_repair(void);
void discovery_withdraw(void);

bool discovery_is_token(const char *text, size_t size);
// What the game says to prove that it is the one which wrote the file.
const char *discovery_answer(void);
