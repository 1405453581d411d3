// The tier0 library: the command line and the console.
#pragma once

#include <stdbool.h>

// Called on any thread, with fragments of lines. `color` is four bytes, RGBA.
typedef void (*ConsoleSink)(int level, const unsigned char *color, const char *text);

// The engine's view of the command line; never NULL.
const char *tier0_command_line(void);
// Returns false if this build has neither the spew API nor the logging system.
bool tier0_capture_console(ConsoleSink sink);
// Call in each frame. Returns whether the sink still hears the console.
bool tier0_keep_console(void);
void tier0_warn(const char *format, const char *detail);
