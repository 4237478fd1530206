noinst_PROGRAMS += bench/extraction_volume
bench_extraction_volume_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_extraction_volume_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/extraction_volume.py bench/radiomics_agreement.py
LUA_TESTS += tests/lua/radiomics_spec.lua
