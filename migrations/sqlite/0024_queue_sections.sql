-- Places are random, so an index in their order would have most of its pages written by each step of a
-- job. These order hits only by their section, one of 256, and a step writes about one page for each.
DROP INDEX hits_in_order;
CREATE INDEX hits_in_order ON hits (study_id, (place >> 24));
DROP INDEX hit_states_to_review;
CREATE INDEX hit_states_to_review ON hit_states (study_id, (place >> 24), since, until)
    WHERE stage = 'open' AND inclusion = 'counted';
DROP INDEX hit_states_uncounted_to_review;
CREATE INDEX hit_states_uncounted_to_review ON hit_states (study_id, (place >> 24), since, until)
    WHERE stage = 'open' AND inclusion = 'uncounted';
