/* What ptrace does about signals. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

void set_up_signals(void);
/* From now on the first Ctrl-C, SIGTERM or SIGHUP ends the live run in good order. */
void stop_targets_on_signal(void);
/* From now on the first Ctrl-C is left to the pipe's writer, so that ptrace can still report. */
void finish_pipe_on_signal(void);
/* Ends ptrace by the signal that interrupted a script, if one did. */
void die_if_interrupted(void);

#endif
