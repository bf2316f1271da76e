"""The tasks as the integers by which the miners' compiled code knows them."""

from fimine.search.kind import TASKS

TASK_NUMBERS = {task: number for number, task in enumerate(TASKS)}
ALL, CLOSED, MAXIMAL = TASK_NUMBERS["all"], TASK_NUMBERS["closed"], TASK_NUMBERS["maximal"]
