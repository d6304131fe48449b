/* Recognises BTF, which has no signature and may follow any amount of other console output. */
#pragma once

#include "tl-format.h"

int tl_btf_probe(const TlHead *head);

/* Whether an input begins as the Linux kernel's BPF Type Format does. */
bool tl_btf_is_bpf(const uint8_t *data, size_t size);
