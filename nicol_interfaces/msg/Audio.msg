# A stretch of mono sound.
uint32 sample_rate  # Hz
int16[] samples
bool flush          # the receiver first drops whatever it has not yet played or heard out
