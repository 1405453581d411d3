/* tier0: console output, through the spew API or, with LOGGING_SYSTEM, through listeners. */
#include <stdatomic.h>
#include <string.h>

#include "libraries.h"
#include "vtable.h"

static const char *command_line = "";

EXPORT void standin_set_command_line(const char *line) {
    command_line = line;
}

EXPORT const char *Plat_GetCommandLine(void) {
    return command_line;
}

/* The console itself: one line of the control channel for each fragment, in hexadecimal. */
static void show(const char *text) {
    size_t length = strlen(text);
    char *line = malloc(2 * length + sizeof "console \n");
    char *end = line + sprintf(line, "console ");
    for (size_t i = 0; i < length; i++) {
        *end++ = "0123456789abcdef"[(unsigned char)text[i] >> 4];
        *end++ = "0123456789abcdef"[text[i] & 15];
    }
    *end++ = '\n';
    fwrite(line, 1, (size_t)(end - line), stdout);
    fflush(stdout);
    free(line);
}

#if defined(NO_CONSOLE_API)

EXPORT void standin_spew(int level, const unsigned char colour[4], const char *text) {
    (void)level;
    (void)colour;
    show(text);
}

#elif defined(LOGGING_SYSTEM)

typedef struct {
    int channel, flags, severity;
    unsigned char colour[4];
} Context;

typedef void(THISCALL *Log)(Object *, const Context *, const char *);

enum { MAX_LISTENERS = 16 };
static _Atomic(Object *) listeners[MAX_LISTENERS];

static int exchange_listener(Object *from, Object *to) {
    for (int i = 0; i < MAX_LISTENERS; i++) {
        Object *expected = from;
        if (atomic_compare_exchange_strong(&listeners[i], &expected, to)) return 1;
    }
    return 0;
}

EXPORT void LoggingSystem_RegisterLoggingListener(Object *listener) {
    if (!exchange_listener(NULL, listener)) fatal("more than %d logging listeners", MAX_LISTENERS);
}

EXPORT void LoggingSystem_UnregisterLoggingListener(Object *listener) {
    exchange_listener(listener, NULL);
}

EXPORT void standin_spew(int level, const unsigned char colour[4], const char *text) {
    Context context = {.severity = level};
    memcpy(context.colour, colour, 4);
    show(text);
    for (int i = 0; i < MAX_LISTENERS; i++) {
        Object *listener = listeners[i];
        if (listener) ((Log)listener->vtable[0])(listener, &context, text);
    }
}

#else

typedef int (*Spew)(int level, const char *text);
enum { SPEW_CONTINUE = 1 };

static int default_spew(int level, const char *text) {
    (void)level;
    show(text);
    return SPEW_CONTINUE;
}

static _Atomic(Spew) spew = default_spew;
static _Thread_local unsigned char current_colour[4];

EXPORT void standin_replace_spew(void) {
    spew = default_spew;
}

EXPORT Spew GetSpewOutputFunc(void) {
    return spew;
}

EXPORT void SpewOutputFunc(Spew function) {
    spew = function ? function : default_spew;
}

EXPORT const unsigned char *GetSpewOutputColor(void) {
    return current_colour;
}

EXPORT int GetSpewOutputLevel(void) {
    return 0;
}

EXPORT const char *GetSpewOutputGroup(void) {
    return "";
}

EXPORT void standin_spew(int level, const unsigned char colour[4], const char *text) {
    memcpy(current_colour, colour, 4);
    int answer = spew(level, text);
    if (answer != SPEW_CONTINUE)
        fatal("the spew function returned %d, which asks for a debugger or an abort", answer);
}

#endif

#if defined(NO_CONSOLE_API) || defined(LOGGING_SYSTEM)
EXPORT void standin_replace_spew(void) {
    fatal("this tier0 has no spew function");
}
#endif

static void spew_formatted(int level, const char *format, va_list arguments) {
    char text[5020];
    vsnprintf(text, sizeof text, format, arguments);
    standin_spew(level, (unsigned char[]){255, 255, 255, 255}, text);
}

EXPORT void Msg(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    spew_formatted(0, format, arguments);
    va_end(arguments);
}

EXPORT void Warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    spew_formatted(1, format, arguments);
    va_end(arguments);
}
