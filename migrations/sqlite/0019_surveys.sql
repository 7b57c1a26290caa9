-- The survey's questions, as a JSON list.
ALTER TABLE studies ADD COLUMN survey TEXT NOT NULL DEFAULT '[]';
ALTER TABLE studies ADD COLUMN screen_out_code TEXT;

-- Which part of the survey is yet to be answered, or that it has screened the worker out.
ALTER TABLE submissions ADD COLUMN survey_stage TEXT NOT NULL DEFAULT 'done';

-- Answers to a survey or to comprehension questions.
CREATE TABLE question_answers (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    -- Its column in the export, such as survey_age or comprehension_1.
    question      TEXT NOT NULL,
    -- An option's text, or free text. Null if the worker chose not to answer.
    answer        TEXT,
    is_free_text  BOOLEAN NOT NULL,
    UNIQUE (submission_id, question)
);
