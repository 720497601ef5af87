"""The gradient operators that MindSpore offered ready-made before 1.0."""

from mindspore.ops.composite.base import GradOperation

grad_all = GradOperation(get_all=True)
grad_by_list = GradOperation(get_by_list=True)
grad_with_sens = GradOperation(sens_param=True)
grad_all_with_sens = GradOperation(get_all=True, sens_param=True)
grad_by_list_with_sens = GradOperation(get_by_list=True, sens_param=True)
