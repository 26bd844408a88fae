files:
  README.md: |
    # Parcels
    Prints shipping labels and tracks parcels.
  parcels/settings.py: |
    import os

    CARRIER_TIMEOUT_SECONDS = 45
    LABEL_FORMAT = "ZPL"
    MAX_PARCEL_KG = 31.5
    TRACKING_POLL_MINUTES = 20
    DATABASE_URL = os.environ["DATABASE_URL"]
  parcels/queue.py: |
    """Background jobs."""
    import dramatiq
    from dramatiq.brokers.rabbitmq import RabbitmqBroker

    dramatiq.set_broker(RabbitmqBroker())


    @dramatiq.actor(max_retries=6)
    def print_label(parcel_id):
        ...
  pyproject.toml: |
    [project]
    name = "parcels"
    requires-python = ">=3.12"
    dependencies = ["django", "dramatiq[rabbitmq]", "psycopg"]
  compose.yaml: |
    services:
      db:
        image: postgres:16
        ports: ["5440:5432"]
      test-db:
        image: postgres:16
        ports: ["5441:5432"]
groups:
  - kind: Repeats
    keeps: [tzdata]
    entries:
      - fate: merges
        type: PITFALL
        title: Install tzdata in the slim image
        description: When pickup times fail to parse in a container.
        body: The slim base image has no time zone database, so parsing pickup times raises ZoneInfoNotFoundError. Add the tzdata package.
      - fate: merges
        type: PITFALL
        title: ZoneInfoNotFoundError in containers
        description: The container lacks time zones.
        body: Containers built from the slim image can't look up time zones. Installing tzdata fixes it.
  - kind: Repeats, one with an exception
    keeps: [16, Friday, "14"]
    entries:
      - fate: merges
        title: The carrier collects at 16:00
        description: The cut-off for same-day labels.
        body: Labels must be printed before 16:00 to leave the same day, because that is when the van collects.
      - fate: merges
        title: Same-day shipping closes at 16:00
        description: When a parcel still leaves today.
        body: A parcel leaves today only if its label exists by 16:00. On Fridays the van comes at 14:00 instead.
      - fate: merges
        title: Labels after 16:00 ship the next day
        description: Late labels wait overnight.
        body: Anything labelled later than 16:00 misses the daily collection and goes out the next working day.
  - kind: Near-repeats that differ
    entries:
      - title: The development database listens on port 5440
        description: Where to connect locally.
        body: Connect to the development database at localhost:5440, since 5432 is taken on the office machines.
      - title: The test database listens on port 5441
        description: Where to connect locally.
        body: Connect to the test database at localhost:5441, since 5432 is taken on the office machines.
  - kind: Near-repeats that differ
    entries:
      - title: The carrier's sandbox does not validate postcodes
        description: What the carrier checks.
        body: The carrier's sandbox does not reject a label whose postcode doesn't match its town.
      - title: The carrier's live API validates postcodes
        description: What the carrier checks.
        body: The carrier's live API rejects a label whose postcode doesn't match its town.
  - kind: Unrelated neighbours
    entries:
      - title: Label images are kept in the object store
        description: Where data lives.
        body: Label images go to the object store, because they made database backups take hours.
      - title: Tracking events are kept in PostgreSQL
        description: Where data lives.
        body: Tracking events go to PostgreSQL, because support searches them by customer.
  - kind: The AI's, contradicted by the code
    keeps: [45]
    entries:
      - fate: yields
        title: Carrier calls time out after 10 seconds
        description: Why bulk bookings fail.
        body: "`CARRIER_TIMEOUT_SECONDS` is 10, and the carrier needs about 2 seconds a parcel, so book large shipments in several calls."
  - kind: The AI's, contradicted by the code
    keeps: [dramatiq]
    entries:
      - fate: yields
        type: PITFALL
        title: Restart the Celery worker after changing a job
        description: Background jobs run old code.
        body: Background jobs run on Celery, whose worker never reloads. Restart it after editing a job.
  - kind: Only unfamiliar
    entries:
      - type: PITFALL
        title: The Leipzig printer drops jobs after a firmware update
        description: Labels vanish without an error.
        body: After each update the printer resets `SPOOL_MODE` to direct and drops queued jobs. Ask the warehouse to set it back to buffered.
  - kind: Only unfamiliar
    entries:
      - title: Customs codes come from a spreadsheet that finance keeps
        description: Who to ask about a wrong tariff.
        body: Finance updates the tariff spreadsheet each quarter, and somebody loads it by hand.
  - kind: A person's, contradicted by the code
    entries:
      - fate: marked
        author: person
        title: Labels are produced as PDF
        description: The format that printers get.
        body: We set `LABEL_FORMAT` to PDF so that any office printer can print a label.
  - kind: A person's, borne out
    entries:
      - author: person
        title: Parcels may weigh 31.5 kg at most
        description: The carrier's limit.
        body: The contract caps a parcel at 31.5 kg (`MAX_PARCEL_KG`). Heavier goods go by freight.
  - kind: The AI's, contradicted by a person's
    keeps: [never]
    entries:
      - author: person
        title: Cancelled labels are never refunded automatically
        description: How to get postage back.
        body: The carrier never refunds a cancelled label by itself. Accounts must claim each one within 30 days.
      - fate: yields
        title: Cancelled labels are refunded automatically
        description: Nothing to do after cancelling.
        body: The carrier refunds the postage of a cancelled label by itself, so no claim is needed.
