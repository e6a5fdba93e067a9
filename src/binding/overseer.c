#include "binding/overseer.h"

#include <signal.h>

/* Programs ignore this signal unless they ask for it, so a late one does no harm. */
enum { NUDGE = SIGURG, INSTRUCTIONS_A_POLL = 1000 };

static _Thread_local _Atomic(lua_State *) running;

static void poll_host(lua_State *L, lua_Debug *activation) {
  (void)activation;
  Host host = lua_host(L, 0);
  if (host_interrupted(&host))
    raise_error(L, "interrupted!");
}

static void make_poll(lua_State *L) {
  if (L && lua_gethook(L) != poll_host)
    lua_sethook(L, poll_host, LUA_MASKCOUNT, INSTRUCTIONS_A_POLL);
}

/* Lua documents its hooks as safe in a signal handler. */
static void heed_nudge(int signal_number) {
  (void)signal_number;
  make_poll(running);
}

/* Without SA_RESTART, so that a job that waits for input is stopped too. */
static void catch_nudges(void) {
  struct sigaction old, action = {.sa_handler = heed_nudge};
  if (sigaction(NUDGE, NULL, &old) == 0 && (old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN))
    sigaction(NUDGE, &action, NULL);
}

static void *oversee(void *context) {
  Overseer *overseer = context;
  while (!await_briefly(&overseer->dismissed))
    for (int i = 0; i < overseer->count; i++) {
      Charge *charge = overseer->charges[i];
      if (charge->at_work && host_interrupted(&charge->host)) {
        catch_nudges();
        pthread_kill(charge->thread, NUDGE);
      }
    }
  return NULL;
}

void overseer_start(Overseer *overseer) {
  sem_init(&overseer->dismissed, 0, 0);
  overseer->has_thread = pthread_create(&overseer->thread, NULL, oversee, overseer) == 0;
  for (int i = 0; i < overseer->count && !overseer->has_thread; i++)
    make_poll(overseer->charges[i]->L);
}

void overseer_dismiss(Overseer *overseer) {
  sem_post(&overseer->dismissed);
  if (overseer->has_thread)
    pthread_join(overseer->thread, NULL);
  sem_destroy(&overseer->dismissed);
}

int call_overseen(Charge *charge, int arguments) {
  lua_State *outer = atomic_exchange(&running, charge->L);
  charge->thread = pthread_self();
  charge->at_work = true;
  int status = lua_pcall(charge->L, arguments, 0, 0);
  charge->at_work = false;
  running = outer;
  return status;
}
