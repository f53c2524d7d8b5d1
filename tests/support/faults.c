/* Preloaded into Geness, so that faults come from outside and reach SQLite's own calls too.
 *
 * A point is a call that changes a file below the armed folder. `arm` names the point and what happens there.
 * WALL_CLOCK_JUMP moves the time of day by that many seconds, as `date --set` would.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static char folder[PATH_MAX], fault[16];
static int wanted, reached, trace;
static pid_t armed;

void arm(const char *below, const char *kind, int point, int trace_descriptor) {
    snprintf(folder, sizeof folder, "%s/", below);
    snprintf(fault, sizeof fault, "%s", kind);
    wanted = point, trace = trace_descriptor, reached = 0, armed = getpid();
}

static int is(const char *kind) { return strcmp(fault, kind) == 0; }

static int is_watched(int at, const char *name, char *path) {
    char link[64];
    ssize_t length = 0;
    if (armed != getpid()) return 0;
    if (name[0] != '/') {
        snprintf(link, sizeof link, at == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/%d", at);
        if ((length = readlink(link, path, PATH_MAX - 2)) < 0) return 0;
        if (name[0]) path[length++] = '/';
    }
    snprintf(path + length, PATH_MAX - length, "%s", name);
    return strncmp(path, folder, strlen(folder)) == 0;
}

enum outcome { GO, FAIL, TEAR };

static enum outcome point(const char *call, int at, const char *name, int takes_room, int can_tear) {
    char path[PATH_MAX];
    if (!is_watched(at, name, path)) return GO;
    dprintf(trace, "%s %s\n", call, path + strlen(folder));
    if (++reached == wanted) {
        if (can_tear && (is("kill") || is("full"))) return TEAR;
        if (is("kill")) raise(SIGKILL);
        if (is("interrupt")) raise(SIGINT);
        if (is("fail")) return errno = EIO, FAIL;
    }
    return is("full") && reached >= wanted && takes_room ? (errno = ENOSPC, FAIL) : GO;
}

#define CHANGE(name, parameters, arguments, at, path, takes_room) \
    int name parameters { return point(#name, at, path, takes_room, 0) ? -1 : REAL(name) arguments; }

CHANGE(fsync, (int f), (f), f, "", 1)
CHANGE(fdatasync, (int f), (f), f, "", 1)
CHANGE(ftruncate, (int f, off_t n), (f, n), f, "", 0)
CHANGE(ftruncate64, (int f, off64_t n), (f, n), f, "", 0)
CHANGE(truncate, (const char *p, off_t n), (p, n), AT_FDCWD, p, 0)
CHANGE(truncate64, (const char *p, off64_t n), (p, n), AT_FDCWD, p, 0)
CHANGE(rename, (const char *a, const char *b), (a, b), AT_FDCWD, b, 1)
CHANGE(link, (const char *a, const char *b), (a, b), AT_FDCWD, b, 1)
CHANGE(linkat, (int d, const char *a, int e, const char *b, int f), (d, a, e, b, f), e, b, 1)
CHANGE(symlink, (const char *a, const char *b), (a, b), AT_FDCWD, b, 1)
CHANGE(unlink, (const char *p), (p), AT_FDCWD, p, 0)
CHANGE(unlinkat, (int d, const char *p, int f), (d, p, f), d, p, 0)
CHANGE(rmdir, (const char *p), (p), AT_FDCWD, p, 0)

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) && point("mkdir", AT_FDCWD, path, 1, 0) ? -1 : REAL(mkdir)(path, mode);
}

#define OPEN(name)                                                                                        \
    int name(const char *path, int flags, ...) {                                                          \
        va_list rest;                                                                                     \
        va_start(rest, flags);                                                                            \
        int mode = va_arg(rest, int);                                                                     \
        va_end(rest);                                                                                     \
        if (flags & O_CREAT && access(path, F_OK) && point("create", AT_FDCWD, path, 1, 0)) return -1;    \
        return REAL(name)(path, flags, mode);                                                             \
    }
OPEN(open)
OPEN(open64)

/* A torn write stores half of its bytes. */
#define WRITE(name, parameters, arguments)                                \
    ssize_t name parameters {                                             \
        enum outcome outcome = point("write", f, "", 1, size > 1);        \
        if (outcome == FAIL) return -1;                                   \
        if (outcome == TEAR) size /= 2;                                   \
        ssize_t written = REAL(name) arguments;                           \
        if (outcome == TEAR && is("kill")) raise(SIGKILL);                \
        return written;                                                   \
    }
WRITE(write, (int f, const void *b, size_t size), (f, b, size))
WRITE(pwrite, (int f, const void *b, size_t size, off_t at), (f, b, size, at))
WRITE(pwrite64, (int f, const void *b, size_t size, off64_t at), (f, b, size, at))
WRITE(sendfile64, (int f, int from, off64_t *at, size_t size), (f, from, at, size))

static long jump(void) {
    const char *seconds = getenv("WALL_CLOCK_JUMP");
    return seconds ? atol(seconds) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = REAL(clock_gettime)(clock, now);
    if (!failed && clock == CLOCK_REALTIME) now->tv_sec += jump();
    return failed;
}

time_t time(time_t *kept) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return kept ? (*kept = now.tv_sec) : now.tv_sec;
}
