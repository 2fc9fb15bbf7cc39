CREATE OR REPLACE VIEW zoneclf.region_quality AS
SELECT dataset, model_id, trained_on, region, zones, f1_macro, f1_weighted, accuracy
FROM (
    SELECT dataset, model_id, trained_on, region, array_agg(label) AS labels, array_agg(predicted) AS predictions, array_agg(n) AS counts
    FROM (
        SELECT h.dataset, model_id, trained_on, z.region, label, predicted, count(*) AS n
        FROM zoneclf_store.held_out_prediction h JOIN zoneclf_store.zone z USING (fid)
        GROUP BY h.dataset, model_id, trained_on, z.region, label, predicted
    ) cells
    GROUP BY dataset, model_id, trained_on, region
) matrix, zoneclf_store.scores(labels, predictions, counts);

COMMENT ON VIEW zoneclf.region_quality IS
'The scores of each dataset''s promoted model in each region of trained_on, on the zones that were held out in its training.';
