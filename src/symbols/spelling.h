/* Functions' names as their authors would know them. */
#ifndef TMR_SYMBOLS_SPELLING_H
#define TMR_SYMBOLS_SPELLING_H

#include "support/buffer.h"
#include "symbols/python_code.h"

void spell_symbol(struct buffer *name, const char *symbol);
void spell_python_text(struct buffer *text, struct python_text given);

#endif
