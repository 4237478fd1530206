# There is nothing to build. `make check` tests PLUGIN_NAME.lua.
FOSCHIA ?= 'FOSCHIA_COMMAND'

check:
	$(FOSCHIA) check PLUGIN_NAME.lua
	$(FOSCHIA) run test.lua

.PHONY: check
