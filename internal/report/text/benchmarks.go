package text

func (p *printer) benchmarks() {}
