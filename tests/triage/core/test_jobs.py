from concurrent.futures import ThreadPoolExecutor

from triage.core.jobs import Job, Queue


def test_a_second_thread_leaves_a_job_to_the_one_that_runs_it(transactional_db):
    meanwhile = []

    def step():
        with ThreadPoolExecutor(1) as other:
            meanwhile.append(other.submit(job.run).result())
        return 1

    job = Job("tests.step", step, Queue.FAST, every=1, shared=True, full=1)
    assert job.run()
    assert job.run()
    assert meanwhile == [False, False]
