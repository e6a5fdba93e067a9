# The checks in docs/reliability.md that make every long call of spec/limits/calls.lua. CALLS holds
# patterns for the names of those to make, and STATES the size of their inputs.

PROBE := $(BUILD)/lib/probe.so
ON_CALLS = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && $(LUA_ENV) \
  BELLMAN='$(abspath $(INTERPRETER))' $1 $(INTERPRETER) spec/limits/$2.lua $(or $(STATES),$3) \
  "$$scratch" $(CALLS)

.PHONY: check-interrupts check-races races

$(PROBE): spec/limits/probe.c
	mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -shared -fPIC -o $@ $<

check-interrupts: test-packages
	$(MAKE) all $(PROBE)
	$(call ON_CALLS,OMP_NUM_THREADS=1 LD_PRELOAD='$(abspath $(PROBE))',polls,1000000)

check-races: test-packages
	$(MAKE) BUILD=$(BUILD)/races CC=gcc CFLAGS="-O1 -g -fsanitize=thread" races

# Some kernels place memory more randomly than the sanitizer allows for, hence setarch.
races: $(INTERPRETER)
	$(call ON_CALLS,OMP_NUM_THREADS=4 TSAN_OPTIONS=halt_on_error=1 setarch -R,races,1000)
