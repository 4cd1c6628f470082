-- Loads an export of `scantpy ratchet export`, and defines the six metrics, two more views and `search`.
-- In the export's folder:  duckdb -init ratchet.sql
-- Times are in UTC, and a week is the date of its Monday.

CREATE OR REPLACE TABLE tool_calls AS FROM read_ndjson('tool_calls.jsonl', maximum_object_size = 134217728, columns = {
    timestamp: 'TIMESTAMP', task_id: 'VARCHAR', position: 'BIGINT', tool: 'VARCHAR', shell: 'BOOLEAN',
    arguments: 'VARCHAR', result_preview: 'VARCHAR', success: 'BOOLEAN', duration_ms: 'BIGINT',
    patterns: 'VARCHAR[]', turn_number: 'BIGINT', host: 'VARCHAR', model: 'VARCHAR', ending: 'VARCHAR',
    result_hash: 'VARCHAR', channel: 'VARCHAR'});
CREATE OR REPLACE TABLE model_turns AS FROM read_ndjson('model_turns.jsonl', columns = {
    timestamp: 'TIMESTAMP', task_id: 'VARCHAR', turn_number: 'BIGINT', host: 'VARCHAR', model: 'VARCHAR',
    input_tokens: 'BIGINT', cached_tokens: 'BIGINT', output_tokens: 'BIGINT'});
CREATE OR REPLACE TABLE tool_promotions AS FROM read_ndjson('tool_promotions.jsonl', columns = {
    promoted_at: 'TIMESTAMP', tool_name: 'VARCHAR', pattern: 'VARCHAR', source_frequency: 'BIGINT',
    source_success_rate: 'DOUBLE', promotion_id: 'BIGINT', pattern_description: 'VARCHAR',
    level_before: 'INTEGER', level_after: 'INTEGER'});
CREATE OR REPLACE TABLE observer_checks AS FROM read_ndjson('observer_checks.jsonl', columns = {
    checked_at: 'TIMESTAMP', agent_claim: 'VARCHAR', observed_result: 'VARCHAR', divergence: 'BOOLEAN',
    check_id: 'BIGINT', task_id: 'VARCHAR', check_type: 'VARCHAR'});
CREATE OR REPLACE TABLE mode_transitions AS FROM read_ndjson('mode_transitions.jsonl', columns = {
    transitioned_at: 'TIMESTAMP', task_id: 'VARCHAR', to_mode: 'VARCHAR', duration_ms: 'BIGINT',
    transition_id: 'BIGINT', from_mode: 'VARCHAR', triggered_by: 'VARCHAR'});
CREATE OR REPLACE TABLE query_log AS FROM read_ndjson('query_log.jsonl', columns = {
    executed_at: 'TIMESTAMP', query_type: 'VARCHAR', task_id: 'VARCHAR'});
CREATE OR REPLACE TABLE context_exhaustions AS FROM read_ndjson('context_exhaustions.jsonl', columns = {
    exhausted_at: 'TIMESTAMP', task_id: 'VARCHAR'});
CREATE OR REPLACE TABLE coach_advice AS FROM read_ndjson('coach_advice.jsonl', columns = {
    advised_at: 'TIMESTAMP', task_id: 'VARCHAR', advice: 'VARCHAR', followed: 'BOOLEAN'});

CREATE OR REPLACE MACRO week_of(moment) AS CAST(date_trunc('week', moment) AS DATE);

-- Each call with its week, the first class that fits it, and the half of its task that it is in.
CREATE OR REPLACE VIEW classified_calls AS
SELECT *,
    week_of(timestamp) AS week,
    position * 2 >= count(*) OVER (PARTITION BY task_id) AS late,
    CASE
        WHEN ending IN ('unanswered', 'cancelled') THEN ending
        WHEN ending IN ('denied', 'rejected') THEN 'permission_denial'
        WHEN ending = 'timed_out' THEN 'timeout'
        WHEN success AND shell AND count(*) OVER (PARTITION BY task_id, tool, arguments) > 1 THEN 'repeated_pattern'
        WHEN NOT success THEN 'other_failure'
        ELSE 'success'
    END AS class
FROM tool_calls;

CREATE OR REPLACE VIEW ratchet_rate AS
SELECT week_of(promoted_at) AS week,
    count(*) AS promotions,
    avg(source_frequency) AS mean_source_frequency,
    avg(source_success_rate) AS mean_source_success_rate
FROM tool_promotions GROUP BY week ORDER BY week;

CREATE OR REPLACE VIEW trust_gap AS
SELECT week,
    avg(denied::INT) AS boundary_hit_rate,
    count(divergence) AS checks,
    count(*) FILTER (divergence) AS divergent_checks,
    avg(divergence::INT) AS divergence_rate
FROM (
    SELECT week, class = 'permission_denial' AS denied FROM classified_calls
    UNION ALL BY NAME
    SELECT week_of(checked_at) AS week, divergence FROM observer_checks
) GROUP BY week ORDER BY week;

CREATE OR REPLACE VIEW failure_composition AS
SELECT week,
    count(*) FILTER (class = 'permission_denial') AS permission_denial,
    count(*) FILTER (class = 'timeout') AS timeout,
    count(*) FILTER (class = 'repeated_pattern') AS repeated_pattern,
    count(*) FILTER (class = 'other_failure') AS other_failure,
    count(*) FILTER (class = 'success') AS success,
    count(*) FILTER (class = 'cancelled') AS cancelled,
    count(*) FILTER (class = 'unanswered') AS unanswered,
    avg(succeeded::INT) FILTER (NOT late) AS early_success_rate,
    avg(succeeded::INT) FILTER (late) AS late_success_rate,
    count(DISTINCT exhausted_task) AS exhausted_tasks
FROM (
    SELECT week, class, success AS succeeded, late FROM classified_calls
    UNION ALL BY NAME
    SELECT week_of(exhausted_at) AS week, task_id AS exhausted_task FROM context_exhaustions
) GROUP BY week ORDER BY week;

CREATE OR REPLACE VIEW mode_utilization AS
SELECT week, mode, milliseconds / sum(milliseconds) OVER (PARTITION BY week) AS share
FROM (
    SELECT week_of(transitioned_at) AS week, to_mode AS mode, sum(duration_ms) AS milliseconds
    FROM mode_transitions WHERE duration_ms > 0 GROUP BY week, mode
) ORDER BY week, mode;

CREATE OR REPLACE VIEW computation_channel_fraction AS
SELECT week_of(timestamp) AS week,
    count(*) AS calls,
    count(*) FILTER (shell) AS shell_calls,
    count(*) FILTER (shell AND NOT success) AS failed_shell_calls,
    avg(shell::INT) AS computation_fraction
FROM tool_calls GROUP BY week ORDER BY week;

CREATE OR REPLACE VIEW self_service_ratio AS
SELECT week_of(executed_at) AS week,
    count(*) FILTER (query_type = 'validated') AS validated_queries,
    count(*) FILTER (query_type = 'ad_hoc') AS ad_hoc_queries,
    avg((query_type = 'validated')::INT) AS self_service_ratio
FROM query_log GROUP BY week ORDER BY week;

CREATE OR REPLACE VIEW advice_followed AS
SELECT advice,
    count(*) AS given,
    count(*) FILTER (coach_advice.followed) AS followed,
    count(*) FILTER (NOT coach_advice.followed) AS ignored,
    avg(coach_advice.followed::INT) AS follow_rate
FROM coach_advice GROUP BY advice ORDER BY follow_rate DESC, advice;

CREATE OR REPLACE VIEW task_cost AS
SELECT task_id, host,
    count(*) AS round_trips,
    sum(input_tokens + cached_tokens + output_tokens) AS tokens,
    sum(input_tokens + output_tokens) AS uncached_tokens
FROM model_turns GROUP BY task_id, host ORDER BY task_id, host;

-- FROM search('pytest')                  the calls whose arguments or result match a regex
-- FROM search('TODO', '/src/**/*.py')    the matching lines of UTF-8 files, like the `search` tool
CREATE OR REPLACE MACRO search(pattern) AS TABLE (
    FROM tool_calls
    WHERE regexp_matches(arguments, pattern) OR regexp_matches(result_preview, pattern)
    ORDER BY timestamp, task_id, position
), (pattern, files) AS TABLE (
    FROM (
        SELECT filename AS file, generate_subscripts(lines, 1) AS line_number, unnest(lines) AS line_content
        FROM (SELECT filename, regexp_split_to_array(content, '\r?\n') AS lines FROM read_text(files))
    )
    WHERE regexp_matches(line_content, pattern)
    ORDER BY file, line_number
);
