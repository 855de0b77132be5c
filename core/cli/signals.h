/* What ptrace does about signals. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

void set_up_signals(void);
/* From now on the first Ctrl-C, SIGTERM or SIGHUP ends the live run in good order. */
void stop_targets_on_signal(void);
/* An unfinished file to remove if a signal ends ptrace, or NULL for none. */
void remove_on_fatal_signal(const char *path);

#endif
