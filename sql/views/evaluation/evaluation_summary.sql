CREATE OR REPLACE VIEW zoneclf.evaluation_summary AS
SELECT run_id, dataset, model, words, f1_macro, f1_weighted, accuracy, f1_macro_fold_mean, f1_weighted_fold_mean,
       f1_macro_unseen, accuracy_unseen, share_unseen, share_passed, accuracy_passed, folds, fit_s, saw_labels, within_region
FROM (
    SELECT run_id, dataset, model, words, saw_labels, within_region,
           avg(every.f1_macro) AS f1_macro, avg(every.f1_weighted) AS f1_weighted, avg(every.accuracy) AS accuracy,
           avg(unseen.f1_macro) AS f1_macro_unseen, avg(unseen.accuracy) AS accuracy_unseen,
           avg(coalesce(unseen.zones, 0)::float8 / every.zones) AS share_unseen,
           avg(coalesce(passed.zones, 0)::float8 / every.zones) AS share_passed, avg(passed.accuracy) AS accuracy_passed
    FROM zoneclf_store.pooled_repeat,
         zoneclf_store.scores(labels, predictions, counts) every,
         zoneclf_store.scores(labels, predictions, unseen_counts) unseen,
         zoneclf_store.scores(labels, predictions, passed_counts) passed
    GROUP BY run_id, dataset, model, words, saw_labels, within_region
) pooled
JOIN (
    SELECT run_id, dataset, model, words, count(*) AS folds, avg(fit_s) AS fit_s,
           avg(f1_macro) AS f1_macro_fold_mean, avg(f1_weighted) AS f1_weighted_fold_mean
    FROM zoneclf.evaluation_folds
    GROUP BY run_id, dataset, model, words
) by_fold USING (run_id, dataset, model, words);

COMMENT ON VIEW zoneclf.evaluation_summary IS
'Scores of out-of-fold predictions, pooled in each repeat and then averaged. _fold_mean averages the folds instead, '
'_unseen counts only texts that training lacked, and _passed only zones that did not need review. '
'saw_labels marks a model that read the test zones'' neighbours'' true labels.';
