"""Pipelines that read, transform and batch data."""

from mindspore import context as context
from mindspore._paths import deferred
from mindspore.dataset import config as config
from mindspore.dataset.config import (
    ErrorSamplesMode as ErrorSamplesMode,
    get_num_parallel_workers as get_num_parallel_workers,
    get_seed as get_seed,
    set_seed as set_seed,
)
from mindspore.dataset.engine.datasets import Dataset as Dataset

# The other modules need Dataset as their base.
# isort: split
from mindspore.dataset.callback import DSCallback as DSCallback
from mindspore.dataset.engine.batching import (
    BatchDataset as BatchDataset,
    BatchInfo as BatchInfo,
    BucketBatchByLengthDataset as BucketBatchByLengthDataset,
    PaddedBatchDataset as PaddedBatchDataset,
)
from mindspore.dataset.engine.cache_client import DatasetCache as DatasetCache
from mindspore.dataset.engine.datasets_binary import (
    Cifar10Dataset as Cifar10Dataset,
    Cifar100Dataset as Cifar100Dataset,
    EMnistDataset as EMnistDataset,
    FashionMnistDataset as FashionMnistDataset,
    KMnistDataset as KMnistDataset,
    MnistDataset as MnistDataset,
    STL10Dataset as STL10Dataset,
    SVHNDataset as SVHNDataset,
)
from mindspore.dataset.engine.datasets_random import (
    FakeImageDataset as FakeImageDataset,
    RandomDataset as RandomDataset,
)
from mindspore.dataset.engine.datasets_standard_format import (
    MindDataset as MindDataset,
    TFRecordDataset as TFRecordDataset,
)
from mindspore.dataset.engine.datasets_text import (
    AGNewsDataset as AGNewsDataset,
    AmazonReviewDataset as AmazonReviewDataset,
    CLUEDataset as CLUEDataset,
    CSVDataset as CSVDataset,
    DBpediaDataset as DBpediaDataset,
    IMDBDataset as IMDBDataset,
    PennTreebankDataset as PennTreebankDataset,
    SogouNewsDataset as SogouNewsDataset,
    TextFileDataset as TextFileDataset,
    WikiTextDataset as WikiTextDataset,
    YahooAnswersDataset as YahooAnswersDataset,
)
from mindspore.dataset.engine.datasets_user_defined import (
    GeneratorDataset as GeneratorDataset,
    NumpySlicesDataset as NumpySlicesDataset,
    PaddedDataset as PaddedDataset,
)
from mindspore.dataset.engine.datasets_vision import (
    Caltech256Dataset as Caltech256Dataset,
    CelebADataset as CelebADataset,
    CocoDataset as CocoDataset,
    ImageFolderDataset as ImageFolderDataset,
    ImageFolderDatasetV2 as ImageFolderDatasetV2,
    ManifestDataset as ManifestDataset,
    VOCDataset as VOCDataset,
)
from mindspore.dataset.engine.iterators import DictIterator as DictIterator, TupleIterator as TupleIterator
from mindspore.dataset.engine.joining import ConcatDataset as ConcatDataset, ZipDataset as ZipDataset, zip as zip
from mindspore.dataset.engine.mapping import (
    FilterDataset as FilterDataset,
    MapDataset as MapDataset,
    ProjectDataset as ProjectDataset,
    RenameDataset as RenameDataset,
)
from mindspore.dataset.engine.ordering import (
    RepeatDataset as RepeatDataset,
    ShuffleDataset as ShuffleDataset,
    SkipDataset as SkipDataset,
    SyncWaitDataset as SyncWaitDataset,
    TakeDataset as TakeDataset,
)
from mindspore.dataset.engine.samplers import (
    BuiltinSampler as BuiltinSampler,
    DistributedSampler as DistributedSampler,
    IterSampler as IterSampler,
    PKSampler as PKSampler,
    RandomSampler as RandomSampler,
    Sampler as Sampler,
    SequentialSampler as SequentialSampler,
    Shuffle as Shuffle,
    SubsetRandomSampler as SubsetRandomSampler,
    SubsetSampler as SubsetSampler,
    WeightedRandomSampler as WeightedRandomSampler,
)
from mindspore.dataset.engine.schema import Schema as Schema
from mindspore.dataset.engine.sources import MappableDataset as MappableDataset, SourceDataset as SourceDataset

AudioBaseDataset = TextBaseDataset = UnionBaseDataset = VisionBaseDataset = Dataset

__getattr__ = deferred(
    __name__, dict.fromkeys(["GraphData", "OutputFormat", "SamplingStrategy"], "mindspore.dataset.engine.graphdata")
)
