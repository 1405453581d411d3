#pragma once

#include "buffer.h"

// The whole file; empty if it cannot be read.
Buffer read_file(const char *folder, const char *name);
bool append_to_file(const char *folder, const char *name, const Buffer *content);
