"""An Airflow 3 DAG: sync a folder of plans each night, then retrain if anything has changed.

It calls the command, so zoneclf keeps an environment of its own. ZONECLF_COMMAND and ZONECLF_JOBS in the workers'
environment say where the command and the job files are, and ZONECLF_DATABASE_URL selects the server.
"""

from datetime import timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG


def job(name: str) -> BashOperator:
    """Run one job file. A second try goes on where the first has stopped."""
    command = '"${ZONECLF_COMMAND:-/opt/zoneclf/.venv/bin/zoneclf}"'
    return BashOperator(
        task_id=name,
        bash_command=f'{command} job "${{ZONECLF_JOBS:-/srv/zoneclf}}/{name}.toml" --log-format json --json',
        retries=1,
        retry_delay=timedelta(minutes=10),
    )


with DAG("zoneclf", schedule="30 2 * * *", catchup=False, max_active_runs=1) as dag:
    job("sync") >> job("retrain")
