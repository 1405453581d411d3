#include "tier0.h"

#include <stdatomic.h>

#include "platform.h"

#define SPEW_CONTINUE 1

typedef int (*Spew)(int level, const char *text);
typedef Function (*GetSpew)(void);

typedef struct {
    int channel, flags, severity;
    unsigned char color[4];
} LoggingContext;

static ConsoleSink sink;
static bool listening;
static atomic_bool heard;
static Spew previous_spew;
static GetSpew get_spew;
static void (*set_spew)(Spew);
static const unsigned char *(*get_spew_color)(void);

static Function symbol(const char *name) {
    return platform_symbol(platform_library("tier0"), name);
}

static int on_spew(int level, const char *text) {
    static const unsigned char white[4] = {255, 255, 255, 255};
    const unsigned char *color = get_spew_color ? get_spew_color() : NULL;
    heard = true;
    if (text) sink(level, color ? color : white, text);
    return previous_spew ? previous_spew(level, text) : SPEW_CONTINUE;
}

static void METHOD on_log(void *self, const LoggingContext *context, const char *text) {
    (void)self;
    if (text) sink(context->severity, context->color, text);
}

bool tier0_capture_console(ConsoleSink console_sink) {
    // An ILoggingListener: Log is slot 0, and there is no destructor.
    static const Function methods[] = {(Function)on_log};
    static const Function *listener = methods;

    sink = console_sink;
    get_spew = (GetSpew)symbol("GetSpewOutputFunc");
    set_spew = (void (*)(Spew))symbol("SpewOutputFunc");
    if (get_spew && set_spew) {
        get_spew_color = (const unsigned char *(*)(void))symbol("GetSpewOutputColor");
        previous_spew = (Spew)get_spew();
        set_spew(on_spew);
        return true;
    }
    void (*listen)(void *) = (void (*)(void *))symbol("LoggingSystem_RegisterLoggingListener");
    if (listen) listen(&listener);
    return listening = listen != NULL;
}

// Another module's function is never chained to: it may be unloaded, and we would call into
// nothing.
bool tier0_keep_console(void) {
    static Spew probed;
    if (!get_spew || !set_spew) return listening;
    Spew current = (Spew)get_spew();
    if (current == previous_spew) set_spew(current = on_spew);
    if (current == on_spew) return true;
    if (current != probed) {
        probed = current;
        heard = false;
        if (current) current(0, "");
    }
    return heard;
}

const char *tier0_command_line(void) {
    const char *(*get)(void) = (const char *(*)(void))symbol("Plat_GetCommandLine");
    const char *line = get ? get() : NULL;
    return line ? line : "";
}

void tier0_warn(const char *format, const char *detail) {
    void (*warning)(const char *, ...) = (void (*)(const char *, ...))symbol("Warning");
    if (warning) {
        warning(format, detail);
    } else {
        fprintf(stderr, format, detail);
    }
}
