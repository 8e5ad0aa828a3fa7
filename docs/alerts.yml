# Prometheus alert rules for kb-assets, scraped as the job `kb`. See how-to/go-to-production.md.
# A desk with no traffic, the demo, and new cases that wait where there is no webhook fire nothing.
groups:
  - name: kb
    rules:
      - alert: KbServerDown
        expr: up{job="kb"} == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The server does not answer.
          action: Read the log of `kb serve`, and start it again.

      - alert: KbDatabaseDown
        expr: kb_database_up == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The server cannot use the database.
          action: Read the code in the reply of /health, and run `kb doctor`. After an upgrade, restart `kb serve`.

      - alert: KbFiguresMissing
        expr: kb_figures_up == 0 and kb_database_up == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The base's figures cannot be read, so most other alerts cannot fire.
          action: Read the log of `kb serve`, and look for a long lock or a slow disk in the database.

      - alert: KbServerErrors
        expr: |
          sum by (job, instance) (increase(kb_request_seconds_count{status=~"5..", route!~"/health|/v1/alerts/count"}[10m])) >= 10
          and sum by (job, instance) (increase(kb_request_seconds_count{status=~"5..", route!~"/health|/v1/alerts/count"}[10m]))
            > 0.05 * sum by (job, instance) (increase(kb_request_seconds_count{route!~"/health|/metrics|/v1/alerts/count"}[10m]))
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 5% of requests fail.
          action: Read the codes in the log of `kb serve`. `busy` means that every searcher was taken.

      # Delete this rule if you run `kb load` from cron in place of `kb ui`.
      - alert: KbDaemonDown
        expr: kb_daemon_seen_age_seconds > 600 and kb_has_source == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Dagster's daemon has stopped, so nothing is read, checked or delivered.
          action: Start it again, and see that `checks_sensor` is on in Dagster.

      - alert: KbBaseStale
        expr: |
          kb_base_behind_seconds > kb_freshness_limit_seconds
          or kb_source_whole_read_age_seconds > kb_freshness_limit_seconds
        for: 15m
        labels: {severity: page}
        annotations:
          summary: Search is behind its source, and may show tickets that were withdrawn there.
          action: See the stale step in `kb status`, and run `kb load`.

      - alert: KbCheckFailing
        expr: kb_check_failing{level="error", check!="freshness"} > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.check }} fails."
          action: Run `kb status` for its reason, and `kb doctor` or Dagster's Checks tab for the remedy.

      - alert: KbCheckWarning
        expr: kb_check_failing{level="warning"} > 0
        for: 1d
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.check }} has warned for a day."
          action: Mend the lines of the source that `kb status` lists.

      - alert: KbBackupOld
        expr: kb_backup_restored_age_seconds > 2 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: No backup of the last two days is known to restore.
          action: Run `kb db backup` and `kb db verify`, and see that the `backup` schedule is on.

      - alert: KbHeldTicketsWait
        expr: kb_held_oldest_age_seconds{reason="reported"} > 3 * 86400 or kb_held_oldest_age_seconds > 14 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Tickets held for {{ $labels.reason }} still wait for a decision."
          action: Ask the data-protection officer to decide them at /retidos.

      - alert: KbEmergencyUnattended
        expr: kb_chat_alerts{kind="emergency"} > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A customer reported an emergency in the chat, and nobody has attended it.
          action: Read it at /alertas or in `kb chat alerts`, reach the customer, and mark it as attended.

      - alert: KbCustomerAwaitsPerson
        expr: kb_chat_alerts_oldest_age_seconds{kind="person"} > 1800
        labels: {severity: ticket}
        annotations:
          summary: A customer asked for a person in the chat over half an hour ago.
          action: Read it at /alertas or in `kb chat alerts`, reach the customer, and mark it as attended.

      - alert: KbNewCasesStuck
        expr: kb_outbox_oldest_age_seconds{kind=~"case.confirmed|ticket.open", receiver!="none"} > 3600
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "A customer's new case has not reached the {{ $labels.receiver }} in an hour."
          action: See the reason in `kb chat cases`. Mend the receiver, or enter the case by hand and run `kb chat take`.

      - alert: KbWhatsAppStuck
        expr: kb_whatsapp_oldest_age_seconds > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A reply to a customer on WhatsApp has waited ten minutes.
          action: See in `kb whatsapp status` whether the sender runs, and whether Meta takes its token.

      - alert: KbOutboxStuck
        expr: kb_outbox_oldest_age_seconds{kind!~"case.confirmed|ticket.open", receiver!="none"} > 3 * 3600
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.kind }} has not reached the {{ $labels.receiver }} in three hours."
          action: See the reason in `kb webhook status` or `kb notes status`, and mend the receiver.

      - alert: KbEventsGivenUp
        expr: kb_outbox_given_up{receiver="webhook"} > 0
        labels: {severity: ticket}
        annotations:
          summary: "The retries of some {{ $labels.kind }} events have ended."
          action: Mend the receiver, then run `kb webhook resend`.

      - alert: KbWebhookDisabled
        expr: kb_webhook_disabled == 1
        labels: {severity: ticket}
        annotations:
          summary: The webhook answered 410, and nothing is sent to it.
          action: Run `kb webhook on`, or change or unset KB_WEBHOOK_URL.

      - alert: KbFewQuestionsAnswered
        expr: |
          kb_questions_answered_ratio <= 0.5 * avg_over_time(kb_questions_answered_ratio[7d] offset 1d)
          and kb_questions_last_day >= 30
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: The share of questions that get an answer is half of last week's, or less.
          action: Run `kb status` and `kb eval`. If search is sound, ask a lead which new problem has no solved case.
