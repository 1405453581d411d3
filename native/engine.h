// The engine library's VEngineClient015 and VEngineServer021. Main thread only.
#pragma once

#include <stdbool.h>

// The address of the server that this client is connected to; NULL when it is not known.
const char *engine_server_address(void);
// Queue a console line, which ends in a newline. They return false if the interface is missing.
bool engine_client_command(const char *line);
bool engine_server_command(const char *line);
