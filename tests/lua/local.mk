TEST_EXTENSIONS = .lua
LUA_LOG_DRIVER = $(LOG_DRIVER)
LUA_LOG_COMPILER = env FOSCHIA='$(abs_builddir)/foschia' $(top_srcdir)/tests/lua/run-spec

LUA_TESTS = \
	tests/lua/anfis_spec.lua \
	tests/lua/architecture_spec.lua \
	tests/lua/audit_spec.lua \
	tests/lua/augmentation_spec.lua \
	tests/lua/authors_spec.lua \
	tests/lua/baselines_spec.lua \
	tests/lua/batch_spec.lua \
	tests/lua/browser_spec.lua \
	tests/lua/cache_spec.lua \
	tests/lua/clinical_spec.lua \
	tests/lua/ranks_spec.lua \
	tests/lua/clustering_spec.lua \
	tests/lua/cohorts_spec.lua \
	tests/lua/collections_spec.lua \
	tests/lua/combat_spec.lua \
	tests/lua/conformal_spec.lua \
	tests/lua/conformance_spec.lua \
	tests/lua/copies_spec.lua \
	tests/lua/crash_spec.lua \
	tests/lua/data_spec.lua \
	tests/lua/declining_spec.lua \
	tests/lua/docs_spec.lua \
	tests/lua/downloads_spec.lua \
	tests/lua/drawings_spec.lua \
	tests/lua/embedding_spec.lua \
	tests/lua/exchange_files_spec.lua \
	tests/lua/exchange_spec.lua \
	tests/lua/expert_spec.lua \
	tests/lua/explain_spec.lua \
	tests/lua/export_spec.lua \
	tests/lua/extract_spec.lua \
	tests/lua/figures_spec.lua \
	tests/lua/fitness_spec.lua \
	tests/lua/folders_spec.lua \
	tests/lua/grading_spec.lua \
	tests/lua/help_spec.lua \
	tests/lua/hints_spec.lua \
	tests/lua/hausdorff_spec.lua \
	tests/lua/latex_spec.lua \
	tests/lua/layering_spec.lua \
	tests/lua/leaks_spec.lua \
	tests/lua/listing_spec.lua \
	tests/lua/probabilities_spec.lua \
	tests/lua/manual_spec.lua \
	tests/lua/maps_spec.lua \
	tests/lua/meanings_spec.lua \
	tests/lua/memory_spec.lua \
	tests/lua/methods_spec.lua \
	tests/lua/model_spec.lua \
	tests/lua/no_folds_spec.lua \
	tests/lua/number_rules_spec.lua \
	tests/lua/numbers_spec.lua \
	tests/lua/survival_spec.lua \
	tests/lua/numbering_spec.lua \
	tests/lua/packed_spec.lua \
	tests/lua/pairings_spec.lua \
	tests/lua/patient_names_spec.lua \
	tests/lua/perturbations_spec.lua \
	tests/lua/picture_spec.lua \
	tests/lua/plugin_path_spec.lua \
	tests/lua/radiomics_spec.lua \
	tests/lua/real_data_spec.lua \
	tests/lua/recipe_spec.lua \
	tests/lua/releases_spec.lua \
	tests/lua/remarks_spec.lua \
	tests/lua/report_sharing_spec.lua \
	tests/lua/report_spec.lua \
	tests/lua/rescan_spec.lua \
	tests/lua/resume_spec.lua \
	tests/lua/screen_spec.lua \
	tests/lua/scripts_spec.lua \
	tests/lua/seen_spec.lua \
	tests/lua/selection_spec.lua \
	tests/lua/segmentation_spec.lua \
	tests/lua/spacing_spec.lua \
	tests/lua/stages_spec.lua \
	tests/lua/startup_spec.lua \
	tests/lua/statistics_spec.lua \
	tests/lua/study_spec.lua \
	tests/lua/sweep_spec.lua \
	tests/lua/tables_spec.lua \
	tests/lua/training_spec.lua \
	tests/lua/type2_spec.lua \
	tests/lua/unmarked_spec.lua \
	tests/lua/validation_spec.lua \
	tests/lua/workbooks_spec.lua \
	tests/lua/zones_spec.lua

TESTS += $(LUA_TESTS)
EXTRA_DIST += $(LUA_TESTS) \
	tests/lua/lesions.lua \
	tests/lua/reports.lua \
	tests/lua/run-spec \
	tests/lua/runner.lua \
	tests/lua/scans.lua \
	tests/lua/studies.lua \
	tests/lua/support.lua \
	tests/lua/systems.lua
