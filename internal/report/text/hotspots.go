package text

func (p *printer) hotspots() {}
