"""The store's schema: for each format, the steps that lead to it from the one before."""

from tempcast.store.migrations import (
    format_1,
    format_2_fetching,
    format_2_frost,
    format_2_guidance,
    format_2_imports,
    format_2_runs,
    format_2_scoring,
    format_2_serving,
    format_2_sites,
    format_2_versions,
)

STEPS = (
    (format_1.create_tables, format_1.create_views),
    (
        format_2_guidance.pack_guidance,
        format_2_fetching.type_fetch_memos,
        format_2_sites.move_watched_guidance,
        format_2_runs.move_bases_and_notices,
        format_2_imports.move_answers,
        format_2_imports.move_watched_files,
        format_2_imports.add_recent_readings,
        format_2_imports.add_undo,
        format_2_serving.add_horizon,
        format_2_serving.add_servings,
        format_2_serving.add_alerts,
        format_2_scoring.add_rivals,
        format_2_scoring.add_tallies,
        format_2_frost.add_crop,
        format_2_frost.add_extras,
        format_2_versions.allow_unscored,
        format_2_runs.add_recent_scores,
        format_2_runs.drop_migration_log,
        format_2_imports.drop_memos,
    ),
)
