// Start object for a dynamically linked aarch64 Android executable, standing in for the NDK's crtbegin_dynamic.o.
    .text
    .globl _start
    .type _start, %function
_start:                             // __libc_init(raw_args, NULL, main, &structors)
    mov  x29, #0
    mov  x30, #0
    mov  x0, sp
    mov  x1, #0
    adrp x2, main
    add  x2, x2, :lo12:main
    adrp x3, .Lstructors
    add  x3, x3, :lo12:.Lstructors
    b    __libc_init

    .globl pthread_atfork           // on arm64 the NDK's crt supplies this, not libc.so
    .hidden pthread_atfork
    .type pthread_atfork, %function
pthread_atfork:
    mov  x3, #0
    b    __register_atfork

    .section .rodata.structors, "a"
    .p2align 3
.Lstructors:                        // all null: linker64 runs .init_array; check-elf refuses a .fini_array
    .zero 48

    .section .note.android.ident, "a", %note
    .p2align 2
    .long 8, 4, 1
    .asciz "Android"
    .long 24

    .section .note.GNU-stack, "", %progbits
