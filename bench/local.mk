noinst_PROGRAMS += bench/extraction
bench_extraction_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_extraction_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/extraction.py
EXTRA_DIST += bench/baselines.py
EXTRA_DIST += bench/exfuzzy.py
EXTRA_DIST += bench/calibration.lua bench/fit.lua bench/lookalikes.py bench/statistics_agreement.py

noinst_PROGRAMS += bench/evaluation
bench_evaluation_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_evaluation_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/exfuzzy_agreement.py
EXTRA_DIST += bench/vgg16.lua bench/vgg16.py

noinst_PROGRAMS += bench/network_pass
bench_network_pass_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_network_pass_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/torch_agreement.py
