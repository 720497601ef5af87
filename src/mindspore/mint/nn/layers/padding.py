"""Layers that pad."""

from mindspore.nn.layer import padding

ConstantPad1d = padding.ConstantPad1d
ConstantPad2d = padding.ConstantPad2d
ConstantPad3d = padding.ConstantPad3d
ReflectionPad1d = padding.ReflectionPad1d
ReflectionPad2d = padding.ReflectionPad2d
ReflectionPad3d = padding.ReflectionPad3d
ReplicationPad1d = padding.ReplicationPad1d
ReplicationPad2d = padding.ReplicationPad2d
ReplicationPad3d = padding.ReplicationPad3d
ZeroPad1d = padding.ZeroPad1d
ZeroPad2d = padding.ZeroPad2d
ZeroPad3d = padding.ZeroPad3d
