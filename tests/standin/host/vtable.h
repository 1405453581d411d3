/* Virtual tables in which every slot that is not filled in crashes the game, naming itself. */
#ifndef STANDIN_VTABLE_H
#define STANDIN_VTABLE_H

#include "platform.h"

#define VTABLE_SLOTS 160

/* clang-format off */
#define TEN(F, name, tens) \
    F(name, tens##0) F(name, tens##1) F(name, tens##2) F(name, tens##3) F(name, tens##4) \
    F(name, tens##5) F(name, tens##6) F(name, tens##7) F(name, tens##8) F(name, tens##9)
#define EACH_SLOT(F, name) \
    F(name, 0) F(name, 1) F(name, 2) F(name, 3) F(name, 4) \
    F(name, 5) F(name, 6) F(name, 7) F(name, 8) F(name, 9) \
    TEN(F, name, 1) TEN(F, name, 2) TEN(F, name, 3) TEN(F, name, 4) \
    TEN(F, name, 5) TEN(F, name, 6) TEN(F, name, 7) TEN(F, name, 8) TEN(F, name, 9) \
    TEN(F, name, 10) TEN(F, name, 11) TEN(F, name, 12) TEN(F, name, 13) TEN(F, name, 14) \
    TEN(F, name, 15)
#define DEFINE_TRAP(name, slot) \
    static void name##_trap_##slot(void) { fatal("call of slot %d of %s", slot, #name); }
#define LIST_TRAP(name, slot) name##_trap_##slot,
#define VTABLE(name) \
    EACH_SLOT(DEFINE_TRAP, name) \
    static Function name[VTABLE_SLOTS] = {EACH_SLOT(LIST_TRAP, name)}
/* clang-format on */

typedef struct {
    const Function *vtable;
} Object;

static inline void *interface_result(void *found, int *code) {
    if (code) *code = found ? 0 : 1;
    return found;
}

#endif
