/* The folders of PTRACE_PATH, where users keep their own scripts and plugins. */
#ifndef CLI_USER_FOLDERS_H
#define CLI_USER_FOLDERS_H

#include "base/file.h"

/* In order. An empty entry is skipped, rather than taken for the current folder. */
struct names user_folders(void);
/* The path of the first NAME.lua or NAME.so, where `name` may have its ending; else NULL. */
const char *find_user_handler(const char *name);

#endif
