/* What unwinding needs to know of x86-64 and of AArch64. */
#ifndef TMR_SYMBOLS_MACHINE_H
#define TMR_SYMBOLS_MACHINE_H

#include "support/compiler.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* 0 is a value that is not known. */
struct registers {
    uintptr_t instruction, stack, frame;
    uintptr_t link; /* AArch64 leaves the return address here until the callee saves it */
};

#if defined(__x86_64__)

#define MACHINE_CAN_UNWIND 1
#define SIGNAL_RETURN_CODE "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
#define CONTEXT_FIELD(name) offsetof(ucontext_t, uc_mcontext.gregs[name])

enum {
    DWARF_FRAME_POINTER = 6,
    DWARF_STACK_POINTER = 7,
    CONTEXT_ABOVE_STACK = 0, /* when a signal's handler has returned */
    CONTEXT_INSTRUCTION = CONTEXT_FIELD(REG_RIP),
    CONTEXT_STACK = CONTEXT_FIELD(REG_RSP),
    CONTEXT_FRAME = CONTEXT_FIELD(REG_RBP),
    CONTEXT_LINK = 0 /* none */
};

ALWAYS_INLINE struct registers registers_here(void) {
    struct registers here = {0};
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                     : "=a"(here.instruction), "=c"(here.stack), "=d"(here.frame));
    return here;
}

ALWAYS_INLINE uintptr_t without_signature(uintptr_t return_address) {
    return return_address;
}

#elif defined(__aarch64__)

#define MACHINE_CAN_UNWIND 1
#define SIGNAL_RETURN_CODE "\x68\x11\x80\xd2\x01\x00\x00\xd4"

enum {
    DWARF_FRAME_POINTER = 29,
    DWARF_STACK_POINTER = 31,
    CONTEXT_ABOVE_STACK = sizeof(siginfo_t),
    CONTEXT_INSTRUCTION = offsetof(ucontext_t, uc_mcontext.pc),
    CONTEXT_STACK = offsetof(ucontext_t, uc_mcontext.sp),
    CONTEXT_FRAME = offsetof(ucontext_t, uc_mcontext.regs[29]),
    CONTEXT_LINK = offsetof(ucontext_t, uc_mcontext.regs[30])
};

/* To name the link register makes the function save it first. */
ALWAYS_INLINE struct registers registers_here(void) {
    struct registers here = {0};
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ."
                     : "=r"(here.instruction), "=r"(here.stack), "=r"(here.frame)
                     :
                     : "x30");
    return here;
}

/* Pointer authentication signs a return address in its upper bits. */
ALWAYS_INLINE uintptr_t without_signature(uintptr_t return_address) {
    return return_address & ((UINT64_C(1) << 48) - 1);
}

#else

#define MACHINE_CAN_UNWIND 0
#define SIGNAL_RETURN_CODE "none"

enum {
    DWARF_FRAME_POINTER,
    DWARF_STACK_POINTER,
    CONTEXT_ABOVE_STACK,
    CONTEXT_INSTRUCTION,
    CONTEXT_STACK,
    CONTEXT_FRAME,
    CONTEXT_LINK
};

ALWAYS_INLINE struct registers registers_here(void) {
    return (struct registers){0};
}

ALWAYS_INLINE uintptr_t without_signature(uintptr_t return_address) {
    return return_address;
}

#endif
#endif
