/* libdebuginfod brings in dozens of libraries, so it is loaded only when a file is first wanted. */
#include "symbols/find/remote.h"

#include "base/error.h"

#include <stdlib.h>

static bool is_first_request(struct remote *remote)
{
    const char *urls = remote->started ? NULL : getenv("DEBUGINFOD_URLS");
    remote->started = true;
    return urls && urls[strspn(urls, " ")];
}

#ifdef HAVE_LIBDEBUGINFOD

#include "base/library.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

/* A server that does not answer would cost its timeout for every file. */
enum { MAX_FAILURES = 2 };

static void start(struct remote *remote)
{
    remote->library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
    if (remote->library)
        remote->client = CALL(remote->library, debuginfod_begin, );
    else
        warning("DEBUGINFOD_URLS is not used: install libdebuginfod1");
}

static int request(const struct remote *remote, enum remote_file kind, const pt_build_id *id,
                   const char *source, char **path)
{
    void *library = remote->library;
    if (kind == REMOTE_SOURCE)
        return CALL(library, debuginfod_find_source, remote->client, id->bytes, id->length, source,
                    path);
    if (kind == REMOTE_EXECUTABLE)
        return CALL(library, debuginfod_find_executable, remote->client, id->bytes, id->length,
                    path);
    return CALL(library, debuginfod_find_debuginfo, remote->client, id->bytes, id->length, path);
}

const char *remote_fetch(struct remote *remote, enum remote_file kind, const pt_build_id *id,
                         const char *source)
{
    if (id->length && is_first_request(remote))
        start(remote);
    if (!id->length || !remote->client || remote->failures == MAX_FAILURES)
        return NULL;
    char *path = NULL;
    int result = request(remote, kind, id, source, &path);
    remote->failures = result >= 0 || result == -ENOENT ? 0 : remote->failures + 1;
    if (remote->failures == MAX_FAILURES)
        warning("the servers in DEBUGINFOD_URLS are asked no more: %s", strerror(-result));
    if (result < 0)
        return NULL;
    close(result);
    const char *interned = pt_name_of(path)->data;
    free(path);
    return interned;
}

void remote_release(struct remote *remote)
{
    if (remote->client)
        CALL(remote->library, debuginfod_end, remote->client);
}

#else

const char *remote_fetch(struct remote *remote, enum remote_file kind, const pt_build_id *id,
                         const char *source)
{
    (void)kind, (void)source;
    if (id->length && is_first_request(remote))
        warning("DEBUGINFOD_URLS is not used: install libdebuginfod-dev, and build ptrace again");
    return NULL;
}

void remote_release(struct remote *remote)
{
    (void)remote;
}

#endif
