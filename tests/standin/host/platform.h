/* The few things that Windows and POSIX spell differently. */
#ifndef STANDIN_PLATFORM_H
#define STANDIN_PLATFORM_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#define EXPORT __declspec(dllexport)
#else
#include <dlfcn.h>
#define EXPORT __attribute__((visibility("default")))
#endif

#if defined(_WIN32) && !defined(_WIN64)
#define THISCALL __thiscall
#else
#define THISCALL
#endif

typedef void (*Function)(void);

static inline _Noreturn void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("stand-in crashed: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    fflush(stderr);
    va_end(arguments);
    _Exit(134); /* as abort() reads in a shell, without a core file or a dialog */
}

#ifdef _WIN32
static inline void *library_open(const char *path) {
    char full[MAX_PATH];
    GetFullPathNameA(path, sizeof full, full, NULL);
    return LoadLibraryA(full);
}
static inline Function library_function(void *library, const char *name) {
    return (Function)GetProcAddress(library, name);
}
static inline void library_close(void *library) {
    FreeLibrary(library);
}
static inline const char *library_error(void) {
    return "the library could not be loaded";
}
#else
static inline void *library_open(const char *path) {
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
static inline Function library_function(void *library, const char *name) {
    return (Function)dlsym(library, name);
}
static inline void library_close(void *library) {
    dlclose(library);
}
static inline const char *library_error(void) {
    return dlerror();
}
#endif

#endif
