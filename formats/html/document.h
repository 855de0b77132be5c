/* The page around the data. */
#ifndef HTML_DOCUMENT_H
#define HTML_DOCUMENT_H

#include <ptrace/text.h>

void put_page_start(pt_buffer *out);
void put_page_end(pt_buffer *out);

/* A block of JSON, which the page finds by its role. */
void put_block_start(pt_buffer *out, const char *role);
void put_block_end(pt_buffer *out);
/* A JSON string that cannot end its block. */
void put_block_string(pt_buffer *out, pt_text text);

#endif
