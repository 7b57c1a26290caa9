-- Places are random, so a job that changes many hits writes to every page of an index that is in their
-- order. Such indexes hold as little as they can.
DROP INDEX hit_states_to_review;
CREATE INDEX hit_states_to_review ON hit_states (study_id, place, since, until)
    WHERE stage = 'open' AND inclusion = 'counted';
CREATE INDEX hit_states_uncounted_to_review ON hit_states (study_id, place, since, until)
    WHERE stage = 'open' AND inclusion = 'uncounted';
DROP INDEX hits_in_order;
CREATE INDEX hits_in_order ON hits (study_id, place);

-- A hit that is disputed or done has a verdict.
DROP INDEX hit_states_with_labels;
CREATE INDEX hit_states_with_labels ON hit_states (study_id, stage, inclusion, since, until)
    WHERE verdict IS NOT NULL;

-- It finds the rows of a version that was given up. Being partial, it is of no use to a reader's
-- filter for the current version, which the planner could otherwise prefer to the queue's index.
DROP INDEX hit_states_beginning;
CREATE INDEX hit_states_beginning ON hit_states (study_id, since) WHERE since > 0;
