/* Stands in for Hammer's windows: the shell channel of Valve's editor_sendcommand.cpp, and the
 * main window's menu. It appends what it accepts to a log.
 *
 * Arguments: the window's title, the map's path, its name, its version, the log, and whether it has
 * a channel. A key named "refused" is refused. It ends when its standard input closes. */
#include <windows.h>

#include <stdio.h>
#include <string.h>

enum { TITLE = 1, MAP_PATH, MAP_NAME, MAP_VERSION, LOG, CHANNEL };
enum { SAVE = 57603 };

static char **arguments;
/* As a client that crashed leaves it. */
static BOOL in_session = TRUE;

static void append(const char *path, const char *line) {
    FILE *file = fopen(path, "ab");
    if (file) {
        fprintf(file, "%s\n", line);
        fclose(file);
    }
}

static BOOL run(const char *command) {
    char begin[512];
    snprintf(begin, sizeof begin, "session_begin %s %s", arguments[MAP_NAME],
             arguments[MAP_VERSION]);
    if (!in_session) {
        return in_session = !strcmp(command, begin);
    }
    if (!strcmp(command, "session_end")) {
        in_session = FALSE;
        return TRUE;
    }
    if (strncmp(command, "entity_", 7) || strstr(command, "\"refused\"")) {
        return FALSE;
    }
    append(arguments[LOG], command);
    return TRUE;
}

static LRESULT CALLBACK on_channel(HWND window, UINT message, WPARAM w, LPARAM l) {
    if (message != WM_COPYDATA) {
        return DefWindowProcA(window, message, w, l);
    }
    const COPYDATASTRUCT *data = (const COPYDATASTRUCT *)l;
    BOOL well_formed = !data->dwData && data->cbData <= 2048 &&
                       strnlen(data->lpData, data->cbData) + 1 == data->cbData;
    return well_formed && run(data->lpData);
}

static LRESULT CALLBACK on_main(HWND window, UINT message, WPARAM w, LPARAM l) {
    if (message != WM_COMMAND) {
        return DefWindowProcA(window, message, w, l);
    }
    char line[64];
    snprintf(line, sizeof line, "%s %u", InSendMessage() ? "sent" : "menu", (unsigned)w);
    append(arguments[LOG], line);
    if (w == SAVE) {
        append(arguments[MAP_PATH], "");
    }
    return 0;
}

static void open_window(const char *kind, const char *title, WNDPROC procedure, DWORD style) {
    WNDCLASSA description = {.lpfnWndProc = procedure, .lpszClassName = kind};
    RegisterClassA(&description);
    if (!CreateWindowA(kind, title, style, 0, 0, 100, 100, NULL, NULL, NULL, NULL)) {
        ExitProcess(1);
    }
}

static DWORD WINAPI end_with_input(void *unused) {
    (void)unused;
    getchar();
    ExitProcess(0);
}

int main(int count, char **words) {
    if (count <= CHANNEL) {
        return 2;
    }
    arguments = words;
    open_window("Main", words[TITLE], on_main, WS_OVERLAPPEDWINDOW | WS_VISIBLE);
    if (!strcmp(words[CHANNEL], "True")) {
        const char *name = "Worldcraft_ShellMessageWnd";
        open_window(name, name, on_channel, 0);
    }
    CreateThread(NULL, 0, end_with_input, NULL, 0, NULL);
    printf("%lu\n", GetCurrentProcessId());
    fflush(stdout);
    for (MSG message; GetMessageA(&message, NULL, 0, 0) > 0;) {
        DispatchMessageA(&message);
    }
    return 0;
}
