-- The folds of each finished evaluation.
CREATE OR REPLACE VIEW zoneclf_store.evaluated_fold AS
SELECT e.run_id, e.fold_id, f.dataset, f.model, f.words, f.repeat, f.fold, f.regions, f.within_region, f.saw_labels,
       f.classes, f.fit_s, f.settings, f.curves
FROM zoneclf_store.evaluation e
JOIN zoneclf_store.fold f ON f.id = e.fold_id;
