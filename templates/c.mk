# `make` builds PLUGIN_NAME.so, and `make check` tests it.
PKG_CONFIG ?= pkg-config
# Never add -ffast-math: loading such a module changes the arithmetic of the whole process.
CFLAGS ?= -O3 -g -Wall -Wextra

# Last comes the Foschia that wrote this file, so PKG_CONFIG_PATH can name another.
ASK = PKG_CONFIG_PATH='$(PKG_CONFIG_PATH):FOSCHIA_PKGCONFIG' $(PKG_CONFIG) foschia
FOSCHIA ?= $(shell $(ASK) --variable=command)

PLUGIN_NAME.so: PLUGIN_NAME.c
	@$(ASK) --print-errors --exists
	$(CC) $(CPPFLAGS) $(shell $(ASK) --cflags) $(CFLAGS) -fPIC -fvisibility=hidden -shared \
		$(LDFLAGS) -o $@ $^ $(shell $(ASK) --libs) -lm $(LDLIBS)

check: PLUGIN_NAME.so
	$(FOSCHIA) check $<
	FOSCHIA_PLUGIN_PATH=.TEST_ENVIRONMENT $(FOSCHIA) run test.lua

# Among the bundled plugins, where it needs no FOSCHIA_PLUGIN_PATH. Templates and a companion go too.
install: PLUGIN_NAME.so $(wildcard *.in PLUGIN_NAME.lua)
	install -D -t '$(DESTDIR)'$(shell $(ASK) --variable=plugindir) $^

clean:
	$(RM) PLUGIN_NAME.so

.PHONY: check install clean
