CREATE OR REPLACE VIEW zoneclf.evaluation_tests AS
SELECT t.run_id, r.dataset, metric, model, words, other_model, other_words, difference,
       p_plain, p_plain_bh, p_corrected, p_corrected_bh, p_corrected_bh < 0.05 AS significant,
       EXISTS (
           SELECT FROM zoneclf_store.evaluated_fold f
           WHERE f.run_id = t.run_id AND f.model IN (t.model, t.other_model) AND f.saw_labels
       ) AS saw_labels
FROM zoneclf_store.paired_test t
JOIN zoneclf_store.run r ON r.id = t.run_id;

COMMENT ON VIEW zoneclf.evaluation_tests IS
'Paired t-tests between models at one word limit, and between word limits of one model. difference is model minus other_model. '
'_bh is after Benjamini-Hochberg. The corrected test (Nadeau and Bengio) decides what is significant.';
