# The Python package. Its folder is distributed and installed whole, so a new file needs no entry.
EXTRA_DIST += pyproject.toml python/foschia python/packaging
PYTHON_FILES = foschia '(' -name '*.py' -o -name '*.pyi' -o -name py.typed ')'

BRIDGE_FLAGS = -isystem '$(PYTHON_INCLUDE)'
# Python's own symbols come from the interpreter, so they stay undefined.
BRIDGE_LINKING = -module -avoid-version -shrext .abi3.so

if HAVE_PYTHON
noinst_LTLIBRARIES += python/libbridge.la
python_libbridge_la_SOURCES = \
	python/bridge/bridge.c \
	python/bridge/bridge.h \
	python/bridge/to_lua.c \
	python/bridge/to_python.c
python_libbridge_la_CPPFLAGS = $(AM_CPPFLAGS) $(BRIDGE_FLAGS)
python_libbridge_la_LIBADD = lua/libbinding.la

# As the command is, the extension is built twice: for the build tree, and for the prefix.
noinst_LTLIBRARIES += python/_bridge.la
python__bridge_la_SOURCES = lua/places.c
python__bridge_la_CPPFLAGS = $(foschia_CPPFLAGS)
python__bridge_la_LDFLAGS = $(BRIDGE_LINKING) -rpath $(abs_builddir)/python
python__bridge_la_LIBADD = python/libbridge.la

pkgpyexec_LTLIBRARIES = installed/_bridge.la
installed__bridge_la_SOURCES = lua/places.c
installed__bridge_la_CPPFLAGS = $(INSTALLED_PLACES)
installed__bridge_la_LDFLAGS = $(BRIDGE_LINKING) $(FROM_ORIGIN)/$(PYTHON_TO_LIB)
installed__bridge_la_LIBADD = python/libbridge.la

# With PYTHONPATH=build/site, the package imports from the source tree, through links.
noinst_DATA = python-site
python-site: python/_bridge.la
	$(AM_V_at)$(MKDIR_P) site/foschia && find site/foschia -xtype l -delete && \
		for file in '$(abs_srcdir)'/python/foschia/* '$(abs_builddir)'/python/.libs/_bridge.abi3.so; \
		do test -e "site/foschia/$${file##*/}" || ln -s "$$file" site/foschia || exit; done

install-exec-local:
	$(AM_V_at)each() { $(COPY_TREE); }; each python '$(DESTDIR)$(pyexecdir)' $(PYTHON_FILES)

PYTHON_REMOVAL = uninstall-python
uninstall-python: uninstall-pkgpyexecLTLIBRARIES
	$(AM_V_at)rm -rf '$(DESTDIR)$(pkgpyexecdir)'

clean-local:
	rm -rf site
endif

.PHONY: python-site uninstall-python
