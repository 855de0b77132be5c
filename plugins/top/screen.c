#include "screen.h"

#ifdef HAVE_NCURSESW

#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CONTROL(letter) ((letter) - '@')

enum { FIRST_ROW = 2, LIBRARY_COLUMN = 10, SYMBOL_COLUMN = 36 };

struct screen {
    SCREEN *terminal;
    int real_stderr, held_stderr;
    pt_buffer text;
};

struct screen *screen_open(pt_run *run)
{
    setlocale(LC_CTYPE, "");
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal || !tigetstr("cup")) {
        if (terminal) {
            endwin();
            delscreen(terminal);
        }
        pt_warn(run, "$TERM names no terminal with a movable cursor, so top prints tables");
        return NULL;
    }
    /* With Ctrl-C as a key, no keystroke can end ptrace before the terminal is restored. */
    raw();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    curs_set(0);
    struct screen *screen = pt_alloc(1, sizeof *screen);
    *screen = (struct screen){terminal, fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0),
                              memfd_create("warnings", MFD_CLOEXEC)};
    dup2(screen->held_stderr, STDERR_FILENO);
    return screen;
}

void screen_close(struct screen *screen)
{
    if (!screen)
        return;
    endwin();
    delscreen(screen->terminal);
    dup2(screen->real_stderr, STDERR_FILENO);
    char held[BUFSIZ];
    ssize_t length;
    for (off_t at = 0; (length = pread(screen->held_stderr, held, sizeof held, at)) > 0;
         at += length)
        fwrite(held, 1, (size_t)length, stderr);
    close(screen->real_stderr);
    close(screen->held_stderr);
    free(screen->text.data);
    free(screen);
}

int screen_key(struct screen *screen)
{
    (void)screen;
    int key = isatty(STDIN_FILENO) ? getch() : ERR;
    if (key == CONTROL('Z'))
        kill(0, SIGTSTP);
    if (key == CONTROL('L'))
        clearok(curscr, true);
    if (key == CONTROL('C') || key == CONTROL('\\'))
        return 'q';
    return key == ERR ? SCREEN_NO_KEY : key;
}

/* It covers the rest of the row. What wraps is covered by the next, as rows are drawn in order. */
static void draw_text(struct screen *screen, int row, int column, const char *text)
{
    screen->text.length = 0;
    pt_put_printable(&screen->text, pt_text_of(text));
    if (move(row, column) == ERR)
        return;
    clrtoeol();
    addnstr(pt_buffer_string(&screen->text), COLS - column);
}

static void draw_entry(struct screen *screen, int row, enum view view, const struct entry *entry,
                       double total)
{
    const pt_name *name = view == VIEW_COMM ? entry->comm : entry->symbol;
    const char *label = name ? name->data : "[unknown]";
    mvprintw(row, 0, "%7.2f%%", 100 * entry->weight / total);
    draw_text(screen, row, LIBRARY_COLUMN, view == VIEW_COMM ? label : library_label(entry));
    if (view == VIEW_SYMBOL) {
        draw_text(screen, row, SYMBOL_COLUMN - 1, entry->kernel ? " [k]" : " [.]");
        draw_text(screen, row, SYMBOL_COLUMN + 4, label);
    }
}

void screen_draw(struct screen *screen, const char *status, enum view view,
                 const struct ranking *ranking)
{
    static const char *const headings[] = {"Overhead  Library                   Symbol",
                                           "Overhead  Library", "Overhead  Command"};
    erase();
    draw_text(screen, 0, 0, status);
    draw_text(screen, 1, 0, headings[view]);
    mvchgat(1, 0, -1, A_REVERSE, 0, NULL);
    for (int i = 0; (size_t)i < ranking->count && FIRST_ROW + i < LINES - 1; i++)
        draw_entry(screen, FIRST_ROW + i, view, &ranking->items[i], ranking->total);
    draw_text(screen, LINES - 1, 0,
              "q quit  s symbols  l libraries  c commands  e event  p pause  z zero");
    if (lseek(screen->held_stderr, 0, SEEK_CUR) > 0)
        addstr("  (warnings)");
    redrawwin(stdscr); /* the traced command may have written on the screen */
    refresh();
}

#else

struct screen *screen_open(pt_run *run)
{
    pt_warn(run, "this ptrace was built without ncurses, so top prints tables; install "
                 "libncurses-dev and build it again");
    return NULL;
}

void screen_close(struct screen *screen)
{
    (void)screen;
}

int screen_key(struct screen *screen)
{
    (void)screen;
    return SCREEN_NO_KEY;
}

void screen_draw(struct screen *screen, const char *status, enum view view,
                 const struct ranking *ranking)
{
    (void)screen, (void)status, (void)view, (void)ranking;
}

#endif
