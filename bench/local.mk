noinst_PROGRAMS += bench/extraction
bench_extraction_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_extraction_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/extraction.py bench/maps.py bench/maps_agreement.py
EXTRA_DIST += bench/extraction_ways.py bench/standin_agreement.py
EXTRA_DIST += bench/baselines.py bench/stages.lua bench/stages.py
EXTRA_DIST += bench/README.md bench/exfuzzy.py
EXTRA_DIST += bench/calibration.lua bench/fit.lua bench/lookalikes.py bench/statistics_agreement.py

noinst_PROGRAMS += bench/evaluation
bench_evaluation_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_evaluation_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/exfuzzy_agreement.py

noinst_PROGRAMS += bench/network_time
bench_network_time_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_network_time_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/avx2_only.c bench/engines.py
EXTRA_DIST += bench/anfis.lua bench/anfis.py bench/vgg16.lua bench/unet.py bench/vgg16.py

noinst_PROGRAMS += bench/network_pass
bench_network_pass_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_network_pass_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/embedding.py bench/torch_agreement.py

noinst_PROGRAMS += bench/extraction_volume
bench_extraction_volume_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_extraction_volume_LDADD = core/libfoschia.la $(JANSSON_LIBS)

noinst_PROGRAMS += bench/reading
bench_reading_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_reading_LDADD = core/libfoschia.la $(JANSSON_LIBS)

noinst_PROGRAMS += bench/steps
bench_steps_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_steps_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/steps.py

noinst_PROGRAMS += bench/clustering
bench_clustering_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_clustering_LDADD = core/libfoschia.la $(JANSSON_LIBS)

noinst_PROGRAMS += bench/hausdorff
bench_hausdorff_LDADD = core/libfoschia.la

EXTRA_DIST += \
	bench/clustering.py \
	bench/combat.lua \
	bench/combat.py \
	bench/coverage.lua \
	bench/drawings.py \
	bench/extraction_volume.py \
	bench/foreign.py \
	bench/hausdorff.py \
	bench/radiomics_agreement.py \
	bench/reading.py \
	bench/robustness.py \
	bench/scaling.py \
	bench/segmentation.py \
	bench/numbers.lua \
	bench/exchange_agreement.py \
	bench/numbers_agreement.py \
	bench/survival.py \
	bench/survival_noise.lua \
	bench/tables.lua \
	bench/tables.py

noinst_PROGRAMS += bench/layer_times
bench_layer_times_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_layer_times_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast
bench_layer_times_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/layer_times.py

noinst_PROGRAMS += bench/limits
bench_limits_CFLAGS = $(AM_CFLAGS) -O3
bench_limits_LDADD = $(DEFLATE_LIBS) -lm
EXTRA_DIST += bench/sweep.lua bench/sweep.py bench/sweep_inputs.py bench/sweep_peers.py

noinst_PROGRAMS += bench/searches
bench_searches_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_searches_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/searches.lua bench/searches.py

noinst_PROGRAMS += bench/type2
bench_type2_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_type2_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/type2.py
EXTRA_DIST += bench/workbooks.py
EXTRA_DIST += bench/python_overhead.py
