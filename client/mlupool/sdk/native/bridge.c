/* Calls Python from any thread of any program. Python is loaded at the first call, and not linked, so that a
   missing one is an error code, and a program that has its own keeps it. */
#include <Python.h>

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "bridge.h"
#include "settings.h"

_Static_assert(sizeof(void *) == 8, "device pointers have 64 bits");

#define ENTRY "mlupool.sdk.entry"
#define EXIT_SECONDS 10
#define OPENSSL_INIT_NO_ATEXIT 0x80000 /* From <openssl/crypto.h>. */

/* The same in every version of Python 3, as a program's own may not be the one whose header this is. */
#define CALLING(X)                                                                                           \
  X(Py_IsInitialized) X(Py_DecRef) X(Py_VaBuildValue) X(PyImport_ImportModule) X(PyObject_CallMethod)        \
  X(PyObject_CallObject) X(PyObject_Repr) X(PyUnicode_AsUTF8) X(PyLong_AsUnsignedLongLongMask)               \
  X(PyErr_Occurred) X(PyErr_Fetch) X(PyErr_NormalizeException) X(PyErr_Clear) X(PyErr_WriteUnraisable)       \
  X(PyGILState_Ensure) X(PyGILState_Release) X(PyGILState_GetThisThreadState) X(PyEval_SaveThread)           \
  X(PyEval_RestoreThread) X(PyThreadState_Clear) X(PyThreadState_DeleteCurrent)
#define STARTING(X)                                                                                          \
  X(PyPreConfig_InitIsolatedConfig) X(Py_PreInitialize) X(PyConfig_InitIsolatedConfig)                       \
  X(PyConfig_SetBytesString) X(PyWideStringList_Append) X(Py_DecodeLocale) X(PyMem_RawFree)                  \
  X(Py_InitializeFromConfig) X(PyConfig_Clear) X(PyOS_BeforeFork) X(PyOS_AfterFork_Parent)                   \
  X(PyOS_AfterFork_Child) X(PyObject_SetArenaAllocator)

#define DECLARE(name) __typeof__(name) *name;
static struct {
  CALLING(DECLARE) STARTING(DECLARE)
} py;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_state;
static char failure[1024];     /* Why Python could not start, or empty. */
static atomic_bool owned;      /* Whether the interpreter is ours, and not the program's. */
static atomic_bool exiting;    /* Whether the context has been closed for the program's exit. */
static _Thread_local int depth; /* The calls that this thread is inside. */
static _Thread_local bool is_exiting_thread;
static _Thread_local PyGILState_STATE before_fork;

#define FAIL(...) (snprintf(failure, sizeof failure, __VA_ARGS__), false)

/* Clears the current exception, and spells it after `context`. */
static void take_exception(const char *context, char *text, size_t size) {
  PyObject *type, *value, *traceback;
  py.PyErr_Fetch(&type, &value, &traceback);
  py.PyErr_NormalizeException(&type, &value, &traceback);
  PyObject *spelled = py.PyObject_Repr(value);
  const char *reason = spelled ? py.PyUnicode_AsUTF8(spelled) : NULL;
  snprintf(text, size, "%s: %s", context, reason ? reason : "an unknown error");
  py.PyErr_Clear();
  py.Py_DecRef(spelled);
  py.Py_DecRef(type);
  py.Py_DecRef(value);
  py.Py_DecRef(traceback);
}

/* Calls a function of the entry module, for a new reference or NULL. */
static PyObject *call_entry(const char *name, const struct mlupool_function *argument) {
  PyObject *entry = py.PyImport_ImportModule(ENTRY), *result = NULL;
  if (entry && argument) result = py.PyObject_CallMethod(entry, name, "ss", argument->name, argument->codes);
  if (entry && !argument) result = py.PyObject_CallMethod(entry, name, NULL);
  py.Py_DecRef(entry);
  return result;
}

/* Threads. Each keeps one Python state until it ends, because its current device and last error are there. */

static void end_thread(void *state) {
  if (exiting || !py.Py_IsInitialized()) return;
  py.PyEval_RestoreThread(state);
  py.PyThreadState_Clear(state);
  py.PyThreadState_DeleteCurrent();
}

static PyGILState_STATE take_gil(void) {
  if (!py.PyGILState_GetThisThreadState()) {
    py.PyGILState_Ensure();
    pthread_setspecific(thread_state, py.PyEval_SaveThread());
  }
  return py.PyGILState_Ensure();
}

/* Forks. Python is told of the program's, so that a child lets go of the parent's context. */

static void prepare_fork(void) {
  if (depth) return;
  before_fork = take_gil();
  py.PyOS_BeforeFork();
}

static void resume_parent(void) {
  if (depth) return;
  py.PyOS_AfterFork_Parent();
  py.PyGILState_Release(before_fork);
}

static void resume_child(void) {
  if (depth) return;
  py.PyOS_AfterFork_Child();
  py.PyGILState_Release(before_fork);
}

static void wait_before_fork(void) {
  if (depth) return;
  PyGILState_STATE gil = take_gil();
  PyObject *result = call_entry("wait_before_fork", NULL);
  if (!result) py.PyErr_WriteUnraisable(NULL);
  py.Py_DecRef(result);
  py.PyGILState_Release(gil);
}

/* The wait for the client's threads must come before gRPC's handlers stop its own. Handlers prepare in reverse order,
   so it is registered after gRPC's, as the first call that used gRPC returns. Call this with the GIL. */
static void precede_grpc_at_fork(void) {
  static bool is_done;
  if (is_done || !owned) return;
  PyObject *result = call_entry("grpc_has_fork_handlers", NULL);
  if (!result) py.PyErr_WriteUnraisable(NULL);
  bool is_due = result && py.PyLong_AsUnsignedLongLongMask(result);
  py.Py_DecRef(result);
  if (!is_due || is_done) return;
  is_done = true;
  /* Another thread's fork may hold the C library's list of handlers while it waits for the GIL. */
  PyThreadState *state = py.PyEval_SaveThread();
  pthread_atfork(wait_before_fork, NULL, NULL);
  py.PyEval_RestoreThread(state);
}

/* Start-up. */

#define FIND(name) \
  if (!(py.name = dlsym(library, #name))) return FAIL("the Python in this process is too old: it lacks " #name);

static bool find_calling(void *library) {
  CALLING(FIND)
  return true;
}

static bool find_starting(void *library) {
  STARTING(FIND)
  return true;
}

static void *allocate_arena(void *unused, size_t size) {
  (void)unused;
  return calloc(1, size);
}

static void free_arena(void *unused, void *arena, size_t size) {
  (void)unused, (void)size;
  free(arena);
}

/* Isolated, Python reads no variable, and leaves the locale, the C streams and SIGPIPE as they are. */
static bool initialize(void) {
  PyPreConfig early;
  py.PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  /* LeakSanitizer cannot see into Python's own arenas, which hold objects and the frames of running threads, and
     would report all that they point to. */
  if (dlsym(RTLD_DEFAULT, "__lsan_do_leak_check")) {
    early.allocator = PYMEM_ALLOCATOR_MALLOC;
    py.PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, allocate_arena, free_arena});
  }
  PyStatus status = py.Py_PreInitialize(&early);
  if (status.err_msg) return FAIL("%s did not start: %s", PYTHON_LIBRARY, status.err_msg);

  PyConfig config;
  py.PyConfig_InitIsolatedConfig(&config);
  py.PyConfig_SetBytesString(&config, &config.program_name, PYTHON_EXECUTABLE);
  config.module_search_paths_set = 1;
  for (const char **path = (const char *[]){PYTHON_PATH, NULL}; *path; path++) {
    wchar_t *wide = py.Py_DecodeLocale(*path, NULL);
    if (wide) py.PyWideStringList_Append(&config.module_search_paths, wide);
    py.PyMem_RawFree(wide);
  }

  /* Importing _signal takes over SIGINT whatever the settings, but only the first time. */
  struct sigaction interrupt;
  sigaction(SIGINT, NULL, &interrupt);
  status = py.Py_InitializeFromConfig(&config);
  bool started = !status.err_msg && py.Py_IsInitialized();
  if (started) py.Py_DecRef(py.PyImport_ImportModule("_signal"));
  sigaction(SIGINT, &interrupt, NULL);
  py.PyConfig_Clear(&config);
  return started || FAIL("%s did not start: %s", PYTHON_LIBRARY, status.err_msg ? status.err_msg : "it exited");
}

/* OpenSSL frees its state in an exit handler, while the client's threads still use it and before `finish` closes the
   context. It can be told not to, but only before its first use: by the program, or else by Python. */
static void keep_openssl_at_exit(void *library) {
  int (*initialize_openssl)(uint64_t options, const void *settings) = dlsym(library, "OPENSSL_init_crypto");
  if (initialize_openssl) initialize_openssl(OPENSSL_INIT_NO_ATEXIT, NULL);
}

__attribute__((constructor)) static void keep_programs_openssl(void) { keep_openssl_at_exit(RTLD_DEFAULT); }

static bool start_own(void) {
  /* Extension modules need Python's symbols, however this library was loaded. */
  void *library = dlopen(PYTHON_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
  if (!library) return FAIL("%s; run `mlupool sdk` again", dlerror());
  if (!find_calling(library) || !find_starting(library)) return false;
  if (py.Py_IsInitialized()) return true; /* The program had loaded the same one privately. */
  void *ssl_module = dlopen(PYTHON_SSL_MODULE, RTLD_NOW);
  keep_openssl_at_exit(ssl_module ? ssl_module : library);
  if (!initialize()) return false;

  pthread_atfork(prepare_fork, resume_parent, resume_child); /* Before gRPC's, which need the GIL free. */
  PyObject *result = call_entry("start", NULL);
  if (!result) take_exception(PYTHON_EXECUTABLE " cannot load mlupool", failure, sizeof failure);
  py.Py_DecRef(result);
  py.PyEval_SaveThread();
  return owned = result != NULL;
}

static void start(void) {
  pthread_key_create(&thread_state, end_thread);
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized"))
    find_calling(RTLD_DEFAULT);
  else
    start_own();
}

/* Exit. A destructor runs after the program's own exit handlers and destructors, which may still free things. */

/* For the sanitizer's errors. The program's own failure keeps its status. */
static void fail_unless_failing(int status, void *unused) {
  (void)unused;
  if (status & 0xFF) return;
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

__attribute__((destructor)) static void finish(void) {
  if (!owned || depth) return; /* An exit from a signal handler may have stopped Python anywhere. */
  exiting = is_exiting_thread = true;
  fflush(stdout);
  PyGILState_STATE gil = take_gil();
  PyObject *result = call_entry("finish", NULL);
  if (!result) py.PyErr_WriteUnraisable(NULL);
  bool failed = result && py.PyLong_AsUnsignedLongLongMask(result);
  py.Py_DecRef(result);
  py.PyGILState_Release(gil);
#ifdef __GLIBC__
  if (failed) on_exit(fail_unless_failing, NULL); /* It runs after the remaining destructors. */
#else
  if (failed) fail_unless_failing(0, NULL);
#endif
}

/* Another thread must not see the closed context's errors: its answer could be to exit with another status. */
static void wait_if_exiting(void) {
  if (exiting && !is_exiting_thread) sleep(EXIT_SECONDS);
}

/* Calls. */

static int refuse(const struct mlupool_function *function, const char *reason) {
  fprintf(stderr, "%s: mlupool cannot start: %s\n", function->name, reason);
  return function->unstarted;
}

static unsigned long long call_python(struct mlupool_function *function, va_list words) {
  if (!function->handler && !(function->handler = call_entry("bind", function))) {
    char reason[sizeof failure];
    take_exception("the Python in this process cannot load mlupool", reason, sizeof reason);
    return refuse(function, reason);
  }
  PyObject *arguments = py.Py_VaBuildValue(function->codes, words);
  PyObject *reply = arguments ? py.PyObject_CallObject(function->handler, arguments) : NULL;
  unsigned long long result = reply ? py.PyLong_AsUnsignedLongLongMask(reply) : 0;
  if (py.PyErr_Occurred()) {
    py.PyErr_WriteUnraisable(function->handler);
    result = function->raised;
  }
  py.Py_DecRef(arguments);
  py.Py_DecRef(reply);
  return result;
}

static unsigned long long call(struct mlupool_function *function, va_list words) {
  pthread_once(&once, start);
  if (*failure) return refuse(function, failure);
  if (!py.Py_IsInitialized()) return refuse(function, "the program has a Python of its own, which is not running");
  wait_if_exiting();
  PyGILState_STATE gil = take_gil();
  unsigned long long result = call_python(function, words);
  precede_grpc_at_fork();
  py.PyGILState_Release(gil);
  wait_if_exiting();
  return result;
}

unsigned long long mlupool_call(struct mlupool_function *function, ...) {
  int cancellation; /* A thread that was cancelled inside Python would take its locks with it. */
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  va_list words;
  va_start(words, function);
  depth++;
  unsigned long long result = call(function, words);
  depth--;
  va_end(words);
  pthread_setcancelstate(cancellation, NULL);
  return result;
}
