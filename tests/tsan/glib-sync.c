/* Shows ThreadSanitizer the ordering that GLib provides.
 *
 * GLib is not instrumented and builds its locks on futexes, so every access under a GMutex would
 * look like a race. Preloaded, this library stands before GLib's functions and reports each
 * hand-over. Nothing is suppressed. GRecMutex and GRWLock are pthread locks, which are seen.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib.h>

/* Weak, because tests also start programs that have no sanitizer. */
__attribute__((weak)) void __tsan_acquire(void *address);
__attribute__((weak)) void __tsan_release(void *address);

static void acquire(const volatile void *address) {
  if (__tsan_acquire)
    __tsan_acquire((void *)address);
}

static void release(const volatile void *address) {
  if (__tsan_release)
    __tsan_release((void *)address);
}

#define REAL(function)                                                                             \
  ({                                                                                               \
    static __typeof__(function) *_Atomic real;                                                     \
    if (!real)                                                                                     \
      real = dlsym(RTLD_NEXT, #function);                                                          \
    (__typeof__(function) *)real;                                                                  \
  })

void g_mutex_lock(GMutex *mutex) {
  REAL(g_mutex_lock)(mutex);
  acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex) {
  gboolean locked = REAL(g_mutex_trylock)(mutex);
  if (locked)
    acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex *mutex) {
  release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
  release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time) {
  release(mutex);
  gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  acquire(mutex);
  return signalled;
}

gboolean(g_once_init_enter)(volatile void *location) {
  gboolean first = REAL(g_once_init_enter)(location);
  acquire(location);
  return first;
}

void(g_once_init_leave)(volatile void *location, gsize result) {
  release(location);
  REAL(g_once_init_leave)(location, result);
}

typedef struct {
  GOnce *once;
  GThreadFunc function;
  void *data;
} OnceCall;

static void *call_then_release(void *data) {
  OnceCall *call = data;
  void *result = call->function(call->data);
  release(&call->once->status);
  return result;
}

void *g_once_impl(GOnce *once, GThreadFunc func, void *arg) {
  void *result = REAL(g_once_impl)(once, call_then_release, &(OnceCall){once, func, arg});
  acquire(&once->status);
  return result;
}
