#include "tl-psf-message.h"

#include "tl-printf.h"

#include <inttypes.h>

static bool take_word(void *data, char size, char letter, TlPrintfValue *value)
{
    TlPsfArguments *left = data;
    if (left->n_words == 0)
        return false;
    left->n_words--;
    *value = (TlPrintfValue){ *left->words++, size == 'l' || size == 'z' ? left->word_size : 4 };
    if (letter == 's')
        value->text = tl_psf_handles_describe(left->handles, value->word);
    return true;
}

void tl_psf_message_format(GString *out, const char *format, TlPsfArguments arguments)
{
    tl_printf_append(out, format, take_word, &arguments);
}

void tl_psf_message_list(GString *out, uint64_t address, TlPsfArguments arguments)
{
    g_string_append_printf(out, "0x%08" PRIx64, address);
    for (size_t i = 0; i < arguments.n_words; i++)
        g_string_append_printf(out, " 0x%08" PRIx64, arguments.words[i]);
}
