/* What the parts of the fuzzer share. */
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#include <ptrace/text.h>

/* What follows -e. */
void fuzz_events(pt_text input);
/* A format file, a NUL, and a payload. */
void fuzz_format(pt_text input);

/* libFuzzer calls the first two, and defines the third. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#endif
