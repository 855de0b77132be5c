/* The terminal, while top has it. Standard error is held back meanwhile, and written afterwards. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "profile.h"

enum { SCREEN_NO_KEY = -1 };

struct screen;

/* NULL, after a warning, if the terminal cannot be driven. */
struct screen *screen_open(pt_run *run);
/* Takes NULL too. */
void screen_close(struct screen *screen);
/* Does not wait. A resize counts as a key, and Ctrl-C as 'q'. */
int screen_key(struct screen *screen);
void screen_draw(struct screen *screen, const char *status, enum view view,
                 const struct ranking *ranking);

#endif
