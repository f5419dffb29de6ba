"""C programs in processes of their own: what they keep as theirs, and how they end."""

import os
import re
import signal
import subprocess
from unittest import mock

import pytest

from mlupool import admin
from mlupool.transport.channels import Target
from tests.support.servers import CARRIERS, Server, eventually, frozen
from tests.support.tenants import Authority, Configured

SET_UP = """
static mluOpHandle_t handle;
static mluOpTensorDescriptor_t desc;
static void *x;
static void set_up(void) {
  OK(mluOpCreate(&handle));
  OK(mluOpCreateTensorDescriptor(&desc));
  OK(mluOpSetTensorDescriptor(desc, MLUOP_LAYOUT_ARRAY, MLUOP_DTYPE_FLOAT, 1, (const int[]){4}));
  OK(cnrtMalloc(&x, 16));
}
"""


def start(program, environment):
    """Returns once the program has printed that it is ready."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    running = subprocess.Popen(program, env=environment, text=True, **pipes)
    assert running.stdout.readline() == "ready\n"
    return running


def test_threads_start_together_and_each_keeps_its_device_and_error(build, run, server):
    source = """
    static pthread_barrier_t together;
    static void mark(void *flag) { *(int *)flag = 1; }
    static void *work(void *argument) {
      int number = (intptr_t)argument, device = -1, marked = 0;
      float value = -number;
      void *x;
      mluOpHandle_t handle;
      mluOpTensorDescriptor_t desc;
      pthread_barrier_wait(&together);
      OK(cnrtGetDevice(&device) || device);
      OK(cnrtSetDevice(number % 2));
      if (number < 2) assert(cnrtSetDevice(9));
      pthread_barrier_wait(&together);
      OK(cnrtGetDevice(&device) || device != number % 2);
      assert(cnrtGetLastError() == (number < 2 ? cnrtErrorDeviceInvalid : cnrtSuccess));
      OK(mluOpCreate(&handle) || mluOpSetQueue(handle, cnrtQueuePerThread) || cnrtMalloc(&x, 4));
      OK(mluOpCreateTensorDescriptor(&desc));
      OK(mluOpSetTensorDescriptor(desc, MLUOP_LAYOUT_ARRAY, MLUOP_DTYPE_FLOAT, 1, (const int[]){1}));
      OK(cnrtMemcpyAsync(x, &value, 4, cnrtQueuePerThread, cnrtMemcpyHostToDev));
      for (int i = 0; i < 500; i++) OK(mluOpAbs(handle, desc, x, desc, x));
      OK(cnrtMemcpyAsync(&value, x, 4, cnrtQueuePerThread, cnrtMemcpyDevToHost));
      OK(cnrtInvokeHostFunc(cnrtQueuePerThread, mark, &marked));
      OK(cnrtQueueSync(cnrtQueuePerThread));
      assert(value == number && marked);
      return NULL;
    }
    int main(void) {
      pthread_t threads[4];
      pthread_barrier_init(&together, NULL, 4);
      for (int round = 0; round < 3; round++) {
        for (intptr_t i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
      }
    }
    """
    assert len(run(build(source), **server.environment()).stderr.split("ordinal is 9")) == 7


def test_a_threads_own_queue_ends_with_it(build, run, server):
    source = """
    static void *work(void *_) { OK(cnrtQueueSync(cnrtQueuePerThread)); return NULL; }
    int main(void) {
      cnrtQueue_t queue;
      while (cnrtQueueCreate(&queue) == cnrtSuccess) continue;
      OK(cnrtQueueDestroy(queue));
      for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
      }
    }
    """
    run(build(source), **server.environment())


def test_signals_and_the_locale_stay_the_programs_whatever_pythons_variables_say(build, run):
    source = """
    static void own(int _) {}
    int main(void) {
      struct sigaction before[32], after;
      signal(SIGUSR1, own);
      for (int number = 1; number < 32; number++) sigaction(number, NULL, &before[number]);
      set_up();
      for (int number = 1; number < 32; number++)
        OK(sigaction(number, NULL, &after) || after.sa_handler != before[number].sa_handler);
      OK(strcmp(setlocale(LC_ALL, NULL), "C") || strcmp(getenv("PYTHONHOME"), "/nowhere"));
      raise(SIGTERM);
    }
    """
    foreign = {"PYTHONHOME": "/nowhere", "PYTHONPATH": "/nowhere", "LC_ALL": "C.UTF-8"}
    assert run(build(SET_UP + source), status=-signal.SIGTERM, **foreign).stderr == ""


def test_exit_keeps_its_status_with_work_queued_threads_calling_and_late_destructors(build, run):
    source = """
    static void *flood(void *_) { for (;;) CNRT_CHECK(mluOpAbs(handle, desc, x, desc, x) || cnrtSyncDevice()); }
    static void *late;
    static void free_late(void) { printf("freed with %d", cnrtFree(late)); }
    int main(void) {
      pthread_t thread;
      atexit(free_late);
      set_up();
      OK(cnrtMalloc(&late, 1) || mluOpAbs(handle, desc, x, desc, x) || cnrtSyncDevice());
      pthread_create(&thread, NULL, flood, NULL);
      for (int i = 0; i < 1000; i++) OK(mluOpAbs(handle, desc, x, desc, x));
      return 7;
    }
    """
    assert run(build(SET_UP + source), status=7).stdout == "freed with 0"


@pytest.mark.parametrize(
    "ending",
    [
        "OK(cnrtInvokeHostFunc(NULL, leave, NULL)); cnrtSyncDevice();",
        "OK(cnrtInvokeHostFunc(NULL, interrupt, (void *)pthread_self())); cnrtSyncDevice();",
        "OK(cnrtInvokeHostFunc(NULL, stall, NULL)); return 7;",
    ],
    ids=["from a host function", "from a signal handler", "with a stalled queue"],
)
def test_exit_does_not_hang(build, run, server, ending):
    source = """
    static void leave(void *_) { exit(7); }
    static void on_signal(int _) { exit(7); }
    static void stall(void *_) { for (;;) pause(); }
    static void interrupt(void *thread) { pthread_kill((pthread_t)thread, SIGINT); stall(NULL); }
    int main(void) { signal(SIGINT, on_signal); ENDING }
    """
    run(build(source.replace("ENDING", ending)), status=7, **server.environment())


def test_an_exit_handler_may_call_over_a_direct_socket_with_tls(build, run, tmp_path):
    """OpenSSL's own exit handler is registered later, and so would run first."""
    source = """
    static void free_late(void) { printf("freed with %d", cnrtFree(x) || cnrtSyncDevice()); }
    int main(void) { atexit(free_late); set_up(); puts("ready"), fflush(stdout), getchar(); return 7; }
    """
    authority = Authority(tmp_path)
    with Configured(tls=authority.issue("127.0.0.1")) as server:
        environment = {**os.environ, **server.environment("direct"), "MLUPOOL_CA": str(authority.file)}
        running = start(build(SET_UP + source), environment)
        with mock.patch.dict(os.environ, environment):
            target = Target.from_environment()
        eventually(lambda: [one.carrier for one in admin.status(target).contexts] == ["direct"])
        assert running.communicate("\n", timeout=60)[0] == "freed with 0" and running.returncode == 7


def test_exit_does_not_wait_for_a_frozen_server(build):
    source = 'int main(void) { set_up(); puts("ready"), fflush(stdout), getchar(); cnrtMemsetAsync(x, 0, 16, NULL); }'
    with Server() as stuck:
        running = start(build(SET_UP + source), stuck.environment("direct"))
        with frozen(stuck.front):
            running.communicate("\n", timeout=5)
    assert running.returncode == 0


def test_pythons_exit_hooks_run_after_the_programs_output(build, run):
    source = r"""
    int main(void) {
      OK(cnrtGetLastError());
      ((int (*)(void))dlsym(RTLD_DEFAULT, "PyGILState_Ensure"))();
      ((int (*)(const char *))dlsym(RTLD_DEFAULT, "PyRun_SimpleString"))(
          "import atexit, os; atexit.register(os._exit, 9)");
      printf("buffered");
    }
    """
    assert run(build(source), status=9).stdout == "buffered"


def test_a_forked_child_has_a_context_of_its_own_and_the_parent_goes_on(build, run):
    """As in a death test of GoogleTest."""
    source = """
    int main(void) {
      int status;
      set_up();
      cnrtQueue_t inherited;
      OK(cnrtQueueCreate(&inherited));
      pid_t child = fork();
      if (!child) {
        assert(cnrtQueueSync(inherited) == cnrtErrorNoDevice && cnrtFree(x) != cnrtSuccess);
        set_up();
        exit(cnrtSyncDevice() || cnrtFree(x) ? 6 : 5);
      }
      assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
      OK(system("true") || cnrtQueueSync(inherited) || cnrtFree(x));
    }
    """
    assert "belongs to its parent's context" in run(build(SET_UP + source)).stderr


@pytest.mark.wall_clock
def test_a_fork_right_after_the_first_call_waits_for_grpc_to_end(build, run):
    """gRPC's fork handlers would otherwise stop it in the middle of the move, or of its shutdown."""
    source = """
    int main(void) {
      cnrtQueue_t queue;
      OK(cnrtQueueCreate(&queue));
      if (!fork()) _exit(0);
      char command[64];
      snprintf(command, sizeof command, "cat /proc/%d/task/*/comm 2>&1", getpid());
      return system(command) < 0;
    }
    """
    program = build(source)
    for _ in range(4):
        result = run(program)
        assert program.name in result.stdout and "event_engine" not in result.stdout and not result.stderr


@pytest.mark.parametrize("local", CARRIERS)
def test_a_lost_server_is_an_error_code(build, local):
    source = """
    int main(void) {
      set_up();
      puts("ready"), fflush(stdout), getchar();
      for (int i = 0; i < 2000; i++) cnrtMemsetAsync(x, 0, 16, NULL);
      assert(cnrtSyncDevice() == cnrtErrorNoDevice);
      assert(mluOpAbs(handle, desc, x, desc, x) == MLUOP_STATUS_NOT_INITIALIZED);
      CNRT_CHECK(cnrtMalloc(&x, 1));
    }
    """
    with Server() as doomed:
        running = start(build(SET_UP + source), doomed.environment(local))
    output, errors = running.communicate("\n")
    assert running.returncode == 255, errors
    assert output.endswith('CNRT error, code=100004(no device can be reached) "cnrtMalloc(&x, 1)"\n')


def test_privately_loaded_libraries_share_a_context_and_survive_dlclose(build, run, sdk, server):
    source = """
    #define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))
    int main(int _, char **paths) {
      void *runtime = dlopen(paths[1], RTLD_NOW | RTLD_LOCAL), *library = dlopen(paths[2], RTLD_NOW | RTLD_LOCAL);
      unsigned count;
      cnrtQueue_t queue, stored;
      mluOpHandle_t handle;
      OK(CALL(runtime, cnrtGetDeviceCount)(&count) || count != 1 || CALL(runtime, cnrtQueueCreate)(&queue));
      OK(CALL(library, mluOpCreate)(&handle) || CALL(library, mluOpSetQueue)(handle, queue));
      OK(CALL(library, mluOpGetQueue)(handle, &stored) || stored != queue);
      OK(dlclose(library) || dlclose(runtime));
      cnrtDeviceProp_t properties;
      runtime = dlopen(paths[1], RTLD_NOW);
      OK(CALL(runtime, cnrtQueueSync)(queue) || CALL(runtime, cnrtGetDeviceProperties)(&properties, 0));
      printf("%s on bus %d", properties.name, properties.pciBusID);
    }
    """
    paths = sdk / "lib64/libcnrt.so", sdk / "lib64/libmluops.so.1"
    done = run(build(source, libraries=["-ldl"]), *paths, MLU_VISIBLE_DEVICES="1", **server.environment())
    assert done.stdout == "MLU590 on bus 1"


def test_address_sanitizer_blames_the_program_for_nothing(build, run, server):
    source = "int main(void) { set_up(); OK(mluOpAbs(handle, desc, x, desc, x) || cnrtSyncDevice()); }"
    run(build(SET_UP + source, "-fsanitize=address"), **server.environment())


@pytest.mark.parametrize(
    ("variables", "severities"),
    [
        ({}, ["WARNING", "ERROR"]),
        ({"MLUOP_LOG_PRINT": "off"}, []),
        ({"MLUOP_MIN_LOG_LEVEL": "2"}, ["ERROR"]),
        ({"MLUOP_MIN_VLOG_LEVEL": "5", "MLUOP_LOG_ONLY_SHOW": "0"}, ["VLOG", "WARNING", "VLOG", "ERROR"]),
    ],
)
def test_the_log(build, run, tmp_path, variables, severities):
    done = run(build("int main(void) { mluOpSetGenCaseMode(-1); mluOpCreate(NULL); }"), **variables)
    form = r"\[[-\d]{10} [:\d]{8}\]\[MLU-OPS\]\[(\w+)\]\[\d+\]\[Card:0\]: mluOp\w+[:(].*"
    assert [re.fullmatch(form, line)[1] for line in done.stderr.splitlines()] == severities
    assert done.stdout == ""
    files = [path.read_text() for path in tmp_path.glob("mlu_op_auto_log")]
    assert files == ([done.stderr] if "MLUOP_LOG_ONLY_SHOW" in variables else [])
